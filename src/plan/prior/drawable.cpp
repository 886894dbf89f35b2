#include "plan/prior/drawable.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "plan/evidence/evidence.hpp"

namespace bmi::plan {
namespace {

void require_proper(const model::Model& model) {
  const model::Site* site = find_unnormalised_prior(model);
  if (!site) return;
  if (dist::is_normalised(site->distribution)) {
    fail(site->where,
         format("the model cannot be simulated, because the prior of {} reaches values that its uses do not "
                "allow",
                site->name),
         format("give {} a prior that keeps to those values, such as half_normal for a scale", site->name));
  }
  fail(site->where,
       format(
           "the model cannot be simulated, because the prior of {} is improper, or its total mass is unknown",
           site->name),
       format("give {} a proper prior", site->name));
}

}  // namespace

model::Simulation lower_drawable(const Model& model, const Data& data, const SimulateOptions& options) {
  if (options.rows && *options.rows < 1)
    fail_usage(format("rows must be positive, but is {}", *options.rows));
  model::Simulation simulation = model::lower_for_simulation(model.program(), data.catalogue(), options.rows);
  if (simulation.factor.source) {
    fail(simulation.factor, "the model cannot be simulated, because a factor has no outcome to draw",
         "write it as data ~ distribution, if it is a likelihood");
  }
  return simulation;
}

std::shared_ptr<Prior> prior_of(const model::Simulation& simulation, std::uint64_t seed) {
  const model::Model& model = simulation.generative.model;
  require_proper(model);
  predict::Totals totals;
  for (const model::Outcome& outcome : simulation.generative.outcomes) {
    if (!outcome.totals) continue;
    if (std::ranges::any_of(*outcome.observed, [](double x) { return std::isnan(x); })) {
      const model::Site& site = *std::ranges::find(model.sites, outcome.value, &model::Site::value);
      fail(site.where,
           format("a multinomial takes its total from the counts, and some of {} are missing", site.name),
           "give counts that have the right totals; they are used for nothing else");
    }
    totals[outcome.value] = outcome.totals;
  }
  auto prepared = Prior::prepare(model, seed, totals);
  if (const auto* declined = std::get_if<Declined>(&prepared))
    fail(declined->where, "the model cannot be simulated, because " + declined->reason);
  return std::get<0>(std::move(prepared));
}

std::vector<const model::Outcome*> one_way_outcomes(const model::Simulation& simulation) {
  std::vector<graph::Expr> cells;
  for (const model::DataName& name : simulation.names) {
    if (name.drawn) cells.push_back(name.drawn);
  }
  const std::vector<graph::Expr> inputs = predict::inputs_of(cells);
  const std::unordered_set<graph::Expr> written(inputs.begin(), inputs.end());
  std::vector<const model::Outcome*> others;
  for (const model::Outcome& outcome : simulation.generative.outcomes) {
    if (!written.contains(outcome.value)) others.push_back(&outcome);
  }
  return others;
}

}  // namespace bmi::plan
