#include "exact/binomial_size.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "exact/laws/families.hpp"
#include "exact/solve.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::exact {
namespace {

using model::Site;

/// Beyond this mean, a shortest interval has too many outcomes to count.
constexpr double largest_mean = 1e12;

/// How many of a total were seen, and the chance that each had. The default says nothing.
struct Sighting {
  double seen = 0;
  double chance = 0;
};

using Sightings = std::unordered_map<Column, Sighting>;

/// The posterior of a total, from the two arguments of its prior, which are the same if it has only one.
using Update = LawPointer (*)(double first, double last, Sighting);

// Missing each of the unseen multiplies the prior mass by 1 - chance, which keeps their count in its family.

LawPointer update_poisson(double rate, double, Sighting s) {
  return shifted_poisson_law(s.seen, rate * (1 - s.chance));
}

LawPointer update_binomial(double n, double p, Sighting s) {
  if (s.seen > n) return nullptr;
  return shifted_binomial_law(s.seen, n - s.seen,
                              s.chance == 1 ? 0 : p * (1 - s.chance) / (1 - p * s.chance));
}

LawPointer update_neg_binomial(double mean, double dispersion, Sighting s) {
  const double odds = mean * (1 - s.chance) / (dispersion + mean * s.chance);
  return shifted_neg_binomial_law(s.seen, (dispersion + s.seen) * odds, dispersion + s.seen);
}

LawPointer update_geometric(double p, double, Sighting s) { return update_neg_binomial((1 - p) / p, 1, s); }

/// Null unless the prior is conjugate.
Update update_for(const dist::Distribution& prior) {
  if (std::ranges::any_of(prior.args, [](Expr arg) { return arg->varies; })) return nullptr;
  const std::string_view name = prior.family->name;
  if (name == "poisson") return update_poisson;
  if (name == "binomial") return update_binomial;
  if (name == "neg_binomial") return update_neg_binomial;
  return name == "geometric" ? update_geometric : nullptr;
}

Declined discrete(const Site& site) { return {format("{} is discrete", site.name), site.where}; }

Values values_for(Expr argument, const Site& site) {
  return exec::evaluate(broadcast(argument, site.value->shape));
}

/// False unless each outcome of `site` is the only sighting of a discrete unknown, or has a known size.
bool add_sightings(const Site& site, const Unknowns& unknowns, Sightings& sightings) {
  if (site.role != Site::Role::observed || site.distribution.family->name != "binomial") return false;
  const Expr size = site.distribution.args[0];
  const Expr chance = site.distribution.args[1];
  const auto is_count = [](Expr input) { return input->range.whole; };
  if (chance->varies || !std::ranges::all_of(graph::inputs_of(size), is_count)) return false;
  const std::optional<LinearRows> sizes = unknowns.linear_rows(broadcast(size, site.value->shape));
  if (!sizes) return false;

  const Values seen = exec::evaluate(site.value);
  const Values chances = values_for(chance, site);
  for (std::size_t i = 0; i < sizes->size(); ++i) {
    const std::span<const Entry> entries = sizes->entries(i);
    if (entries.empty()) continue;
    if (entries.size() > 1 || entries[0].coefficient != 1 || sizes->offset(i) != 0) return false;
    if (!sightings.try_emplace(entries[0].column, Sighting{(*seen)[i], (*chances)[i]}).second) return false;
  }
  return true;
}

}  // namespace

BinomialSizes binomial_sizes(const model::Model& model, const Unknowns& unknowns) {
  std::vector<const Site*> totals;
  for (const Site* site : unknowns.sites()) {
    if (!site->value->range.whole) continue;
    if (!update_for(site->distribution)) throw discrete(*site);
    totals.push_back(site);
  }
  if (totals.empty()) return {};

  BinomialSizes result{.sites = totals};
  Sightings sightings;
  for (const Site& site : model.sites) {
    for (const Expr input : graph::inputs_of(site.log_density)) {
      const Site& total = unknowns.site_of(input);
      if (&total == &site || !input->range.whole) continue;
      if (!add_sightings(site, unknowns, sightings)) throw discrete(total);
      result.sites.push_back(&site);
      break;
    }
  }
  if (sightings.empty()) throw discrete(*totals[0]);

  for (const Site* total : totals) {
    const Update update = update_for(total->distribution);
    const Values first = values_for(total->distribution.args.front(), *total);
    const Values last = values_for(total->distribution.args.back(), *total);
    for (std::size_t i = 0; i < total->value->size; ++i) {
      const Column column = unknowns.first_column(total->value) + i;
      const LawPointer law = update((*first)[i], (*last)[i], sightings[column]);
      if (!law || !(law->mean() < largest_mean)) throw discrete(*total);
      result.blocks.push_back(scalar_block(column, law));
    }
  }
  return result;
}

}  // namespace bmi::exact
