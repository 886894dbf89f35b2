#include "plan/prior/roots.hpp"

#include <algorithm>

#include "graph/ops.hpp"
#include "model/sites.hpp"
#include "plan/draws/draw_table.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using model::Site;

/// The quantiles of more elements than this would cost more than their draws.
constexpr std::size_t most_elements = 10'000;

/// Gives `take` the figures of each element of `value`, which depends on `root` alone, if it has a solution.
void solve(const model::Model& model, Site root, Expr value, exact::IntervalChoice interval,
           const exact::Posterior::Take& take) {
  if (!root.distribution.parts.empty()) return;         // Its quantiles would take a search for each element.
  if (root.distribution.family->name == "lognormal") {  // Closed forms know it by its logarithm.
    const Expr logarithm = model.graph->input(root.value->shape);
    graph::Substitution substitution;
    substitution.replace(root.value, exp(logarithm));
    value = substitution(value);
    root.value = logarithm;
    root.distribution = dist::named("normal", root.distribution.args);
  }
  const model::Model alone{.graph = model.graph, .sites = {with_density(std::move(root))}};
  const auto solved = exact::solve(alone);
  if (const auto* posterior = std::get_if<0>(&solved)) (*posterior)->marginals(value, interval, take);
}

}  // namespace

bool is_root(Site site) {
  bool has_parents = false;
  model::for_each_argument(site.distribution, [&](Expr& arg, std::size_t) { has_parents |= arg->varies; });
  return !has_parents && !site.value->range.whole &&
         !dist::support(*site.value->graph, site.distribution).has_atoms;
}

Site with_density(Site site) {
  site.log_density = graph::broadcast(dist::log_density(site.distribution, site.value), site.batch);
  return site;
}

std::vector<bool> solve_roots(const Problem& problem, std::span<Quantity> quantities) {
  std::vector<bool> has_gap(quantities.size(), true);
  std::size_t first = 0;
  for (const model::Variable* variable : problem.kept) {
    const std::vector<Expr> inputs = graph::inputs_of(variable->value);
    const auto site = inputs.size() == 1 ? std::ranges::find(problem.model.sites, inputs[0], &Site::value)
                                         : problem.model.sites.end();
    if (site != problem.model.sites.end() &&
        std::max(site->value->size, variable->value->size) <= most_elements && is_root(*site)) {
      std::size_t element = 0;
      solve(problem.model, *site, variable->value, {problem.options.interval, problem.options.hdi},
            [&](exact::Posterior::Marginal marginal) {
              has_gap[first + element] = marginal.needs_draws;
              quantities[first + element] = std::move(marginal.figures);
              name_quantity(quantities[first + element], *variable, element);
              ++element;
            });
    }
    first += variable->value->size;
  }
  return has_gap;
}

}  // namespace bmi::plan
