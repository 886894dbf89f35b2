#include "plan/evidence.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "plan/maximum.hpp"
#include "target/narrow.hpp"

namespace bmi::plan {
namespace {

bool is_built_on_ignorance(const dist::Distribution& d) {
  return d.parts.empty() ? !dist::is_normalised(d) : std::ranges::any_of(d.parts, is_built_on_ignorance);
}

}  // namespace

void require_proper_priors(const model::Model& model) {
  const auto is_suspect = [](const model::Site& site) {
    return !dist::is_normalised(site.distribution) && is_built_on_ignorance(site.distribution);
  };
  if (std::ranges::none_of(model.sites, is_suspect)) return;
  const target::Supports supports = target::narrowed_supports(model);
  for (std::size_t i = 0; i < model.sites.size(); ++i) {
    const model::Site& site = model.sites[i];
    if (!is_suspect(site) || (supports.of_unknowns[i].lower && supports.of_unknowns[i].upper)) continue;
    fail(site.where, format("the prior of {} is improper, and the model observes no data", site.name),
         format("give {} a proper prior, or declare what was observed with 'data'", site.name));
  }
}

const model::Site* find_unnormalised_prior(const model::Model& model) {
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::latent) continue;
    if (!dist::is_normalised(site.distribution) || site.overreaches_index) return &site;
  }
  return target::narrowed_supports(model).overreaching;
}

void require_evidence(const model::Model& model, Method method) {
  if (const model::Site* site = find_unnormalised_prior(model)) {
    fail(site->where,
         format("there is no evidence, because the prior of {} is improper, or its total mass is unknown",
                site->name),
         format("give {} a proper prior that keeps to the values that its uses allow", site->name));
  }
  if (method == Method::exact || method == Method::laplace) return;
  constexpr std::string_view only = "only a closed form or the method 'laplace' gives the evidence";
  try {
    require_maximisable(model, target::Criterion::posterior);
  } catch (const Error& refusal) {
    fail_usage(format("{}, and 'laplace' refuses this model: {}", only, refusal.diagnostic().message),
               "run it without asking for the evidence");
  }
  fail_usage(std::string(only), "ask for the method 'laplace', which approximates it");
}

}  // namespace bmi::plan
