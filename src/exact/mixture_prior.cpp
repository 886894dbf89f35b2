#include "exact/mixture_prior.hpp"

#include <algorithm>
#include <cmath>

#include "exact/algebra/bounds.hpp"
#include "exact/algebra/obstacle.hpp"
#include "exact/laws/families.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"

namespace bmi::exact {
namespace {

bool is_known(const dist::Distribution& d) {
  return std::ranges::none_of(d.args, [](Expr arg) { return arg->varies; }) &&
         std::ranges::all_of(d.parts, is_known);
}

/// The posterior of one element under one part of its prior alone. The law is null if the data rule it out.
struct Update {
  LawPointer law;
  double log_evidence = 0;
};

std::vector<Update> updates_of(const dist::Distribution& part, Expr input, const Unknowns& unknowns,
                               const std::vector<Kernel>& kernels) {
  const Column first = unknowns.first_column(input);
  Statistics statistics{.kernels = kernels};
  try {
    bound_by_support(part, input, unknowns, statistics.kernels);
    add_terms(dist::unguarded_log_density(part, input), input, unknowns, statistics);
  } catch (const Obstacle&) {
    throw Mismatch{first};
  }

  std::vector<Update> updates(input->size);
  std::vector<double> centres(input->size);
  for (std::size_t i = 0; i < input->size; ++i) {
    const Kernel& kernel = statistics.kernels[first + i];
    if (kernel.lower >= kernel.upper) continue;
    const LawPointer law = require_law(kernel, first + i);
    centres[i] = law->centre();
    updates[i] = {law, kernels[first + i].log_value(centres[i]) - law->log_density(centres[i])};
  }
  const Values priors =
      exec::evaluate(dist::log_density(part, input->graph->constant(input->shape, std::move(centres))));
  for (std::size_t i = 0; i < input->size; ++i) updates[i].log_evidence += (*priors)[i];
  return updates;
}

}  // namespace

bool has_mixture_prior(const model::Site& site) {
  return site.role == model::Site::Role::latent && site.distribution.family->name == "mixture" &&
         dist::event_shape(site.distribution).empty() && is_known(site.distribution);
}

std::vector<LawPointer> updated_mixtures(const model::Site& site, const Unknowns& unknowns,
                                         const std::vector<Kernel>& kernels) {
  const std::vector<dist::Distribution>& parts = site.distribution.parts;
  const Values weights = exec::evaluate(site.distribution.args[0]);
  std::vector<std::vector<Update>> updates;
  for (const dist::Distribution& part : parts)
    updates.push_back(updates_of(part, site.value, unknowns, kernels));

  std::vector<LawPointer> mixtures;
  for (std::size_t i = 0; i < site.value->size; ++i) {
    std::vector<double> log_weights;
    std::vector<LawPointer> laws;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const double weight = (*weights)[(i * parts.size() + k) % weights->size()];
      if (weight == 0 || !updates[k][i].law) continue;
      log_weights.push_back(std::log(weight) + updates[k][i].log_evidence);
      laws.push_back(updates[k][i].law);
    }
    if (laws.empty()) throw Mismatch{unknowns.first_column(site.value)};
    mixtures.push_back(mixture_law(std::move(log_weights), std::move(laws)));
  }
  return mixtures;
}

}  // namespace bmi::exact
