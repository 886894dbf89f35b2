#include "target/tails/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"
#include "target/tails/combinations.hpp"
#include "target/tails/ridge.hpp"
#include "target/tails/terms.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using model::Site;
using Sites = std::vector<const Site*>;

/// How far an element moves for a unit move of each leader, by the leader's number.
using Following = std::map<std::size_t, double>;

/// The most entries that the elements' `Following` may have, and the rows', each.
constexpr std::size_t most_entries = std::size_t{1} << 20;

bool leads(const Site* site) { return !dist::is_normalised(site->distribution); }

bool has_bound(const Site* site) {
  return std::isfinite(site->value->range.lower) || std::isfinite(site->value->range.upper);
}

std::vector<Expr> values_of(const Sites& sites) {
  std::vector<Expr> values;
  for (const Site* site : sites) values.push_back(site->value);
  return values;
}

/// The parameters with improper priors and those below them, but for any that the density sees alone.
Sites movers_of(const model::Model& model) {
  const std::vector<Expr> alone = combinations_of(model, model.unknowns());
  Sites movers;
  std::vector<Expr> values;
  for (const Site& site : model.sites) {
    if (site.role != Site::Role::latent || site.value->range.is_finite() ||
        std::ranges::count(alone, site.value) > 0)
      continue;
    if (!leads(&site) && graph::dependents({&site.log_density, 1}, values).empty()) continue;
    movers.push_back(&site);
    values.push_back(site.value);
  }
  return movers;
}

/// How the sum of the entries of `design` from `first` to `end` moves. What cancels is left out.
Following move_of(const Design& design, std::size_t first, std::size_t end,
                  std::span<const Following> elements) {
  Following total;
  Following size;
  for (std::size_t k = first; k < end; ++k) {
    for (const auto& [leader, rate] : elements[design.columns[k]]) {
      total[leader] += design.values[k] * rate;
      size[leader] += std::abs(design.values[k] * rate);
    }
  }
  std::erase_if(total,
                [&](const auto& entry) { return std::abs(entry.second) <= 1e-14 * size[entry.first]; });
  return total;
}

/// An element of a layer follows the earlier ones so as to keep a combination still. The shortest that ends
/// with it serves, since a shift must keep them all still. Empty if that takes too much room.
std::vector<Following> follow_leaders(const Design& design, const Sites& of_elements) {
  std::vector<const Design::Row*> shortest(design.width);
  for (const Design::Row& row : design.rows) {
    const Design::Row*& best = shortest[design.columns[row.end - 1]];
    if (design.values[row.end - 1] != 0 && (!best || row.end - row.first < best->end - best->first))
      best = &row;
  }
  std::vector<Following> elements(design.width);
  std::size_t leaders = 0;
  std::size_t entries = 0;
  for (std::size_t j = 0; j < design.width; ++j) {
    if (leads(of_elements[j])) {
      elements[j][leaders++] = 1;
    } else if (const Design::Row* row = shortest[j]) {
      elements[j] = move_of(design, row->first, row->end - 1, elements);
      for (auto& [leader, rate] : elements[j]) rate /= -design.values[row->end - 1];
    }
    entries += elements[j].size();
    if (leaders > Design::most_columns || entries > most_entries) return {};
  }
  return elements;
}

/// A move of each element that `design` takes to zero; empty if none is found.
Point free_shift(const Design& design, const Sites& of_elements) {
  const std::vector<Following> elements = follow_leaders(design, of_elements);
  if (elements.empty()) return {};
  graph::Affine form;
  Point rates;
  for (const Design::Row row : design.rows) {
    for (const auto& [leader, rate] : move_of(design, row.first, row.end, elements)) {
      form.rows.push_back(graph::position(row.number));
      form.columns.push_back(graph::position(leader));
      rates.push_back(rate);
    }
    if (rates.size() > most_entries) return {};
  }
  const auto leaders = static_cast<std::size_t>(std::ranges::count_if(of_elements, leads));
  const Point of_leaders = null_vector(Design(form, std::move(rates), leaders));
  if (of_leaders.empty()) return {};
  Point shift(design.width);
  for (std::size_t j = 0; j < design.width; ++j) {
    for (const auto& [leader, rate] : elements[j]) shift[j] += rate * of_leaders[leader];
  }
  return shift;
}

void require_pinned(const model::Model& model, const Sites& movers, const Point& values) {
  if (std::ranges::none_of(movers, leads)) return;
  const std::vector<Expr> unknowns = values_of(movers);
  const std::vector<Expr> combinations = combinations_of(model, unknowns);
  if (combinations.empty()) return;
  const std::optional<Design> design = design_of(model, graph::concat(combinations), unknowns, values);
  if (!design) return;
  Sites of_elements;
  for (const Site* site : movers) of_elements.resize(of_elements.size() + site->value->size, site);

  const Point shift = free_shift(*design, of_elements);
  Sites moved;
  bool may_advance = true;
  bool may_retreat = true;
  for (std::size_t j = 0; j < shift.size(); ++j) {
    if (shift[j] == 0) continue;
    moved.push_back(of_elements[j]);
    const graph::Range& range = of_elements[j]->value->range;
    may_advance = may_advance && std::isinf(shift[j] > 0 ? range.upper : range.lower);
    may_retreat = may_retreat && std::isinf(shift[j] > 0 ? range.lower : range.upper);
  }
  if (moved.empty() || (!may_advance && !may_retreat)) return;
  Sites leaders = moved;
  std::erase_if(leaders, std::not_fn(leads));
  fail(leaders.back()->where,
       format("the posterior is improper: {}{} can shift together without changing the density, and no "
              "proper prior holds them in place",
              moved.front()->name == moved.back()->name ? "elements of " : "", names_of(moved)),
       format("drop one of them, or give {} a proper prior such as normal(…)", leaders.back()->name));
}

}  // namespace

void require_no_free_shift(const model::Model& model, const Point& values) {
  Sites movers = movers_of(model);
  // Those with flat priors on the whole line have a test of their own.
  const auto is_plain = [](const Site* site) { return !site->log_density->varies && !has_bound(site); };
  if (std::ranges::all_of(movers, is_plain)) return;
  require_pinned(model, movers, values);
  // A shift that a bound stops may hide one that it does not.
  if (std::erase_if(movers, has_bound) > 0 && !std::ranges::all_of(movers, is_plain))
    require_pinned(model, movers, values);
}

}  // namespace bmi::target
