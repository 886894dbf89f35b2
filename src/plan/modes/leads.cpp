#include "plan/modes/leads.hpp"

#include <algorithm>
#include <numeric>

#include "graph/build.hpp"
#include "sample/climb.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using target::Point;

constexpr std::size_t most_rows = 16;
constexpr std::size_t most_leads = 64;

/// So many rows are followed of those that lie so many scales out, or so far below their statement's mean log
/// density.
constexpr std::size_t most_outliers = 8;
constexpr double outlying = 8;
constexpr double misfitting = 3;

/// So much of the whole density holds the coordinates that a part leaves free.
constexpr double share_of_whole = 1e-3;

bool is_cauchy_or_t(const dist::Distribution& d) {
  return d.family->name == "cauchy" || d.family->name == "student_t";
}

bool leads_by_every_row(const model::Site& site) {
  const dist::Distribution& d = site.distribution;
  if (site.role != model::Site::Role::observed || !is_cauchy_or_t(d)) return false;
  return site.log_density->size <= most_rows && (d.family->name == "cauchy" || d.args[0]->range.upper <= 2);
}

Point values_at(target::Target& target, std::span<const Expr> arrays, const Point& point) {
  exec::Machine machine = target.machine(target.compile(arrays));
  return target::run_on(machine, point, target::total_size(arrays));
}

/// The places of the few greatest `distances` that are over `least`.
Positions farthest(const Point& distances, double least) {
  Positions places = graph::tabulate(distances.size(), std::identity{});
  std::erase_if(places, [&](std::int32_t i) { return !(distances[i] > least); });
  std::ranges::stable_sort(places, std::greater{}, [&](std::int32_t i) { return distances[i]; });
  places.resize(std::min(places.size(), most_outliers));
  return places;
}

/// The log densities of the rows of any Cauchy or t that lie farthest out at `typical`, priors' included.
/// Where a prior and an outcome conflict, either may be the outlier, and each choice is a mode.
std::vector<Expr> outliers_of(target::Target& target, const Point& typical) {
  std::vector<Expr> densities;
  std::vector<Expr> distances;
  for (const model::Site& site : target.model().sites) {
    if (site.role == model::Site::Role::factor || !is_cauchy_or_t(site.distribution)) continue;
    if (site.log_density->size > most_rows * typical.size() || leads_by_every_row(site)) continue;
    const auto form = dist::location_scale(site.distribution);
    const Expr distance = abs(site.value - form->location) / form->scale;
    if (distance->size != site.log_density->size) continue;
    densities.push_back(site.log_density);
    distances.push_back(distance);
  }
  if (densities.empty()) return {};
  const Positions rows = farthest(values_at(target, distances, typical), outlying);
  if (rows.empty()) return {};
  return {gather(graph::concat(densities), rows, {rows.size()})};
}

/// The log densities of the rows that fit worst, and of their components, where a mixture has too many rows
/// to follow each but parameters enough for one of them to matter.
std::vector<Expr> misfits_of(target::Target& target, const Point& typical) {
  std::vector<Expr> densities;
  for (const model::Site& site : target.model().sites) {
    const Expr rows = site.log_density;
    if (rows->varies && rows->size > most_rows && rows->size <= most_rows * typical.size())
      densities.push_back(rows);
  }
  const auto is_mixture = [](Expr x) { return x->varies && is_call(x, math::Fn::log_add_exp); };
  if (std::ranges::none_of(graph::topological_order(densities), is_mixture)) return {};

  Point deficits = values_at(target, densities, typical);
  std::vector<std::pair<Expr, std::int32_t>> origins;
  for (const Expr rows : densities) {
    const auto own = std::span(deficits).subspan(origins.size(), rows->size);
    const double mean = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size());
    for (std::size_t row = 0; row < own.size(); ++row) {
      own[row] = mean - own[row];
      origins.emplace_back(rows, graph::position(row));
    }
  }
  std::vector<Expr> parts;
  for (const std::int32_t worst : farthest(deficits, misfitting)) {
    const auto [rows, row] = origins[worst];
    parts.push_back(gather(rows, {row}, {1}));
    for (const Expr node : graph::topological_order({&rows, 1})) {
      if (!is_mixture(node) || node->size != rows->size) continue;
      for (const Expr part : node->args) {
        if (part->varies && part->size == rows->size && !is_mixture(part) && parts.size() < most_leads)
          parts.push_back(gather(part, {row}, {1}));
      }
    }
  }
  return parts;
}

/// The log densities that are alternatives to one another, in the model's unknowns.
std::vector<Expr> parts_of(const model::Model& model) {
  std::vector<Expr> parts;
  std::size_t count = 0;
  const auto add = [&](Expr part) {
    if (!part->varies || is_call(part, math::Fn::log_add_exp) || part->size > most_rows) return;
    if (count + part->size > most_leads) return;
    count += part->size;
    parts.push_back(part);
  };
  std::vector<Expr> densities;
  std::vector<Expr> factors;
  for (const model::Site& site : model.sites) {
    if (leads_by_every_row(site)) add(site.log_density);
    densities.push_back(site.log_density);
    if (site.role == model::Site::Role::factor) factors.push_back(site.log_density);
  }
  for (const Expr node : graph::topological_order(densities)) {
    if (is_call(node, math::Fn::log_add_exp)) std::ranges::for_each(node->args, add);
  }
  for (const Expr node : graph::topological_order(factors)) {
    if (node->op == graph::Op::max_last) add(node->args[0]);  // That of a log_sum_exp.
  }
  return parts;
}

}  // namespace

std::vector<Point> leads_to_modes(target::Target& target, const Point& typical, std::uint64_t seed) {
  std::vector<Expr> parts = parts_of(target.model());
  std::ranges::copy(outliers_of(target, typical), std::back_inserter(parts));
  std::ranges::copy(misfits_of(target, typical), std::back_inserter(parts));
  if (parts.empty()) return {};
  const Expr all = target.in_coordinates(graph::concat(parts));
  const Expr chosen = all->graph->input(all->shape);
  std::vector<Expr> terms{chain(chosen, all)};
  for (const Expr term : target.terms()) terms.push_back(share_of_whole * term);
  std::vector<Expr> inputs = target.inputs();
  inputs.push_back(chosen);
  const auto programs = std::make_shared<target::DensityPrograms>(target::total(*all->graph, terms), inputs,
                                                                  target.blocks().size());
  Rng rng(seed, "leads");
  std::vector<Point> leads;
  for (std::size_t part = 0; part < all->size; ++part) {
    Point settings = target.settings();
    for (std::size_t i = 0; i < all->size; ++i) settings.push_back(i == part ? 1 : 0);
    sample::Evaluator evaluate(*make_density(programs, std::move(settings)));
    sample::State state{typical, Point(typical.size())};
    evaluate(state);
    if (!is_usable(state)) continue;
    climb_while(evaluate, state, Point(typical.size(), 1), 1e-3, rng);
    leads.push_back(std::move(state.position));
  }
  return leads;
}

}  // namespace bmi::plan
