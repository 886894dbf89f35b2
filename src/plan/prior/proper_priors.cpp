#include <algorithm>
#include <unordered_set>

#include "base/allowance.hpp"
#include "bmi/simulate.hpp"
#include "dist/ignorance/jeffreys.hpp"
#include "model/lower.hpp"
#include "plan/backend.hpp"
#include "plan/options.hpp"
#include "predict/simulator.hpp"

namespace bmi {
namespace {

using graph::Expr;

/// The inputs of `sites`.
std::unordered_set<Expr> values_of(const std::vector<model::Site>& sites) {
  std::unordered_set<Expr> values;
  for (const model::Site& site : sites) values.insert(site.value);
  return values;
}

bool follow_from(std::span<const Expr> expressions, const std::unordered_set<Expr>& known) {
  return std::ranges::all_of(predict::inputs_of(expressions), [&](Expr x) { return known.contains(x); });
}

/// Removes the sites that have a parent which is not among them, and then their children.
void drop_orphans(std::vector<model::Site>& sites) {
  for (std::size_t dropped = 1; dropped > 0;) {
    dropped = std::erase_if(sites, [known = values_of(sites)](const model::Site& site) {
      return !follow_from(predict::arguments_of(dist::without_kernel(site.distribution)), known);
    });
  }
}

}  // namespace

Draws draw_priors(const Model& model, const Data& data, const Options& options) {
  plan::validate(options);
  const Allowance allowance(options);
  const model::Model lowered = model::lower(model.program(), data.catalogue());
  const std::vector<const model::Variable*> wanted = plan::kept_variables(lowered, options);
  Options drawing = options;
  drawing.draw_exact = true;

  model::Model priors{lowered.graph, lowered.sites};
  std::erase_if(priors.sites, [](const model::Site& site) {
    return site.role != model::Site::Role::latent || !dist::is_normalised(site.distribution);
  });
  for (;;) {
    drop_orphans(priors.sites);
    plan::Problem problem{priors, drawing, wanted, plan::deadline_of(drawing).without_time_limit(), true};
    std::erase_if(problem.kept, [known = values_of(priors.sites)](const model::Variable* variable) {
      return !follow_from({&variable->value, 1}, known);
    });
    const plan::Proposal proposal = plan::propose_simulation(problem);
    if (const auto* simulation = std::get_if<plan::Plan>(&proposal)) {
      Fit fit;
      simulation->run(fit);
      return std::move(fit.draws);
    }
    const Span obstacle = std::get<plan::Declined>(proposal).where;
    const auto is_obstacle = [&](const model::Site& site) { return site.where.begin == obstacle.begin; };
    if (!obstacle.source || std::erase_if(priors.sites, is_obstacle) == 0) return {};
  }
}

}  // namespace bmi
