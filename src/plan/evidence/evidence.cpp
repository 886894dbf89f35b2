#include "plan/evidence/evidence.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "plan/evidence/overreach.hpp"
#include "target/improper.hpp"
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

void screen_improper_priors(const model::Model& model, Method method) {
  if (method == Method::exact || method == Method::map || method == Method::mle) return;
  constexpr std::size_t most_terms = 100'000;
  std::size_t terms = 0;
  bool is_suspect = false;
  for (const model::Site& site : model.sites) {
    terms += site.log_density->size;
    is_suspect |= site.role == model::Site::Role::latent && !dist::is_normalised(site.distribution);
  }
  if (is_suspect && terms <= most_terms) target::require_proper_limits(model);
}

const model::Site* find_unnormalised_prior(const model::Model& model) {
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::latent) continue;
    // The missing part of a multivariate outcome has a flat prior, and gets its density with the rest.
    const bool is_stand_in = site.is_missing_data && site.distribution.family->name == "flat";
    if ((!dist::is_normalised(site.distribution) && !is_stand_in) || site.overreaches_index) return &site;
  }
  const model::Site* narrowed = target::narrowed_supports(model).overreaching;
  return narrowed ? narrowed : find_overreach_by_trial(model);
}

std::string_view fault_of_prior(const model::Site& site) {
  return dist::is_normalised(site.distribution) ? "reaches values at which a later statement is undefined"
                                                : "is improper, or its total mass is unknown";
}

void require_evidence(const model::Model& model, Method method) {
  if (const model::Site* site = find_unnormalised_prior(model)) {
    fail(site->where,
         format("there is no evidence, because the prior of {} {}", site->name, fault_of_prior(*site)),
         format("give {} a proper prior that keeps to the values that its uses allow", site->name));
  }
  if (method == Method::map || method == Method::mle)
    fail_usage("a point estimate gives no evidence", "leave the method to bmi, or ask for 'laplace'");
}

}  // namespace bmi::plan
