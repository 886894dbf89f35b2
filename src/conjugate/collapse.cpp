#include "conjugate/collapse.hpp"

#include <algorithm>

#include "conjugate/marginal.hpp"
#include "conjugate/prior.hpp"
#include "gaussian/normal_site.hpp"
#include "gaussian/step_cost.hpp"
#include "graph/traverse.hpp"

namespace bmi::conjugate {
namespace {

using model::Site;

/// How many times more steps NUTS takes where a layer's width changes with its parents, which no centring
/// helps.
constexpr double gain_if_hierarchical = 4;

/// The density of a site that uses `x`, if its guards do not; else empty. A guard on the form of an array,
/// such as a sum of 1, holds for all `x` or for almost none, and so is tested well enough at the anchor.
Expr unguarded(const Site& child, Expr x) {
  if (child.role == Site::Role::factor) return child.log_density;
  std::vector<dist::Requirement> needs = dist::requirements(child.distribution);
  std::ranges::copy(dist::outcome_requirements(child.distribution, child.value), std::back_inserter(needs));
  for (const dist::Requirement& need : needs) {
    if (!need.is_structural && graph::depends_on(need.holds, x)) return {};
  }
  return dist::unguarded_log_density(child.distribution, child.value);
}

/// Whether a site may lose its form to the integral over `x`. Other rewrites do more with a prior, with the
/// terms of a discrete parameter, and with normal rows that share their scales.
bool may_absorb(const Site& child, Expr x) {
  if (child.role == Site::Role::latent || gaussian::has_whole_input(child.log_density)) return false;
  return 2 * x->size > size_of(child.batch) || !gaussian::as_normal(child);
}

struct Step {
  model::Model model;
  Layer posterior;
};

std::optional<Step> without(const model::Model& model, const Site& site, const Layer& prior) {
  const Expr x = site.value;
  if (gaussian::has_whole_input(site.log_density)) return {};
  std::vector<const Site*> children;
  std::vector<Expr> densities;
  for (const Site& other : model.sites) {
    if (other.value == x && other.role == Site::Role::latent) continue;
    if (!graph::depends_on(other.log_density, x)) continue;
    children.push_back(&other);
    densities.push_back(may_absorb(other, x) ? unguarded(other, x) : Expr());
    if (!densities.back()) return {};
  }
  const std::optional<Weights> weights = weights_of(x, densities);
  const std::optional<Marginal> marginal = weights ? integrate(prior, *weights) : std::nullopt;
  if (!marginal) return {};

  graph::Substitution at_anchor;
  at_anchor.replace(x, marginal->anchor);
  Step step{{.graph = model.graph, .notes = model.notes}, marginal->posterior};
  for (const Site& other : model.sites) {
    if (std::ranges::count(children, &other) > 0) {
      step.model.sites.push_back(gaussian::factor_for(other, at_anchor(other.log_density)));
    } else if (other.value != x) {
      step.model.sites.push_back(other);
    }
  }
  for (const Expr holds : gaussian::conditions_of(site))
    step.model.sites.push_back(gaussian::wall_for(site, holds));
  step.model.sites.push_back(gaussian::factor_for(site, marginal->log_ratio));
  return step;
}

/// The sites that could be layers, the largest first.
std::vector<std::pair<const Site*, Layer>> candidates(const model::Model& model) {
  std::vector<std::pair<const Site*, Layer>> found;
  for (const Site& site : model.sites) {
    if (const std::optional<Layer> prior = as_layer(site); prior && site.value->size > 0)
      found.emplace_back(&site, *prior);
  }
  std::ranges::stable_sort(found, std::greater{}, [](const auto& entry) { return entry.second.input->size; });
  return found;
}

}  // namespace

std::optional<Collapse> collapse(const model::Model& model, std::size_t quadrature_limit) {
  // Each try goes over the whole model.
  constexpr std::size_t most_tries = 32;
  auto tried = candidates(model);
  if (tried.size() > most_tries) tried.resize(most_tries);

  std::optional<Collapse> result;
  for (const auto& [site, prior] : tried) {
    const model::Model& current = result ? result->model : model;
    const double dimension = gaussian::dimension_of(current);
    const auto size = static_cast<double>(site->value->size);
    const auto is_tied = [x = site->value](const Layer& earlier) {
      return graph::depends_on(earlier.first, x) || graph::depends_on(earlier.second, x);
    };
    if (size >= dimension || (result && std::ranges::any_of(result->layers, is_tied))) continue;
    std::optional<Step> step = without(current, *site, prior);
    if (!step) continue;
    const double gain = (prior.first->varies || prior.second->varies ? gain_if_hierarchical : 1) *
                        gaussian::gain_from_removing(size, dimension, quadrature_limit);
    if (gaussian::cost_of_step(step->model) > gain * gaussian::cost_of_step(current)) continue;

    if (!result) result.emplace();
    result->model = std::move(step->model);
    result->layers.push_back(step->posterior);
    if (std::ranges::count(result->names, site->name) == 0) result->names.push_back(site->name);
  }
  return result;
}

}  // namespace bmi::conjugate
