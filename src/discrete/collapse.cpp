#include "discrete/collapse.hpp"

#include <algorithm>

#include "discrete/log_total.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::discrete {
namespace {

using model::Site;
using Kind = dist::Support::Kind;

// A sum mixes far better than Gibbs steps, the more so the more variables it removes. It may cost a fixed
// amount, and then a number of operations for each element of the densities and for each variable.
constexpr double free_operations = 50'000;
constexpr double operations_per_variable = 16;
constexpr double most_variables_counted = 32;
constexpr double max_operations = 1 << 27;

/// When they cannot all be summed, so many sites at most are tried one by one.
constexpr std::size_t most_sites_tried = 16;

bool depends_on_any(Expr x, std::span<const Expr> inputs) {
  return x && !graph::dependents({&x, 1}, inputs).empty();
}

/// What is left of a parameter whose prior goes into the sum: its support, with a density of 1. Nothing, if
/// that cannot be stated without the summed `inputs`.
std::optional<Site> bare_support(Site site, std::span<const Expr> inputs) {
  graph::Graph& graph = *site.value->graph;
  const dist::Support support = dist::support(graph, site.distribution);
  if (depends_on_any(support.lower, inputs) || depends_on_any(support.upper, inputs)) return {};
  if (support.kind == Kind::simplex) {
    site.distribution = {dist::families_named("dirichlet")[0],
                         {filled(graph, 1, {site.value->shape.back()})}};
  } else if (support.kind == Kind::real || support.kind == Kind::real_vector) {
    site.distribution = {dist::families_named("flat")[0],
                         {support.lower ? support.lower : graph.constant(-graph::infinity),
                          support.upper ? support.upper : graph.constant(graph::infinity)}};
    site.batch = site.value->shape;
  } else {
    return {};
  }
  site.log_density = filled(graph, 0, site.batch);
  return site;
}

std::optional<Collapse> sum_out(const model::Model& model, std::vector<const Site*> chosen) {
  std::ranges::sort(chosen);
  Finite variables;
  Collapse result{.model = {.graph = model.graph, .notes = model.notes}};
  for (const Site* site : chosen) {
    variables.add(*site);
    if (std::ranges::count(result.names, site->name) == 0) result.names.push_back(site->name);
  }

  const bool leaves_steps = std::ranges::any_of(model.sites, [&](const Site& site) {
    return is_discrete(site) && !std::ranges::binary_search(chosen, &site);
  });
  std::vector<const Site*> absorbed;
  double elements = 0;
  for (const Site& site : model.sites) {
    const bool is_chosen = std::ranges::binary_search(chosen, &site);
    elements += static_cast<double>(site.log_density->size);
    if (!is_chosen && !depends_on_any(site.log_density, variables.inputs)) {
      result.model.sites.push_back(site);
      continue;
    }
    absorbed.push_back(&site);
    if (is_chosen || site.role != Site::Role::latent) continue;
    // The sum may give this child several modes, and nothing jumps between those beside discrete steps.
    if (leaves_steps) return {};
    std::optional<Site> bare = bare_support(site, variables.inputs);
    if (!bare) return {};
    result.model.sites.push_back(std::move(*bare));
  }

  const double counted = std::min(static_cast<double>(variables.states.size()), most_variables_counted);
  const double budget =
      std::min(free_operations + operations_per_variable * counted * elements, max_operations);
  FactorGraph factors(*model.graph, std::move(variables), budget);
  if (!std::ranges::all_of(absorbed, [&](const Site* site) { return factors.add(*site); })) return {};
  std::optional<Sum> sum = factors.sum();
  if (!sum) return {};
  result.sum = std::move(*sum);
  result.model.sites.push_back({.role = Site::Role::factor,
                                .name = absorbed.back()->name,
                                .where = absorbed.back()->where,
                                .log_density = log_total(result.sum)});
  return result;
}

}  // namespace

std::optional<Collapse> collapse(const model::Model& model) {
  std::vector<const Site*> finite;
  for (const Site& site : model.sites) {
    if (is_discrete(site) && Finite().add(site)) finite.push_back(&site);
  }
  if (finite.empty()) return {};
  std::optional<Collapse> best = sum_out(model, finite);
  if (best || finite.size() == 1 || finite.size() > most_sites_tried) return best;

  // Children first, since a parameter can be summed only along with its discrete children.
  std::vector<const Site*> chosen;
  for (auto site = finite.rbegin(); site != finite.rend(); ++site) {
    chosen.push_back(*site);
    if (std::optional<Collapse> larger = sum_out(model, chosen)) {
      best = std::move(larger);
    } else {
      chosen.pop_back();
    }
  }
  return best;
}

}  // namespace bmi::discrete
