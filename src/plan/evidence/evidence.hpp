#pragma once

#include "bmi/fit.hpp"
#include "model/model.hpp"

namespace bmi::plan {

/// For a model with no data, where nothing can make up for it: throws at a prior that spreads without limit.
void require_proper_priors(const model::Model& model);

/// Throws if improper priors can be shown, at little cost, to leave a posterior with infinite mass in a place
/// that `method` might never go.
void screen_improper_priors(const model::Model& model, Method method);

/// The first prior whose total mass is infinite or unknown, under which there is no evidence; else null.
const model::Site* find_unnormalised_prior(const model::Model& model);

/// What is wrong with such a prior, in words that follow its name.
std::string_view fault_of_prior(const model::Site& site);

/// Throws unless the model has an evidence, and `method` gives it.
void require_evidence(const model::Model& model, Method method);

}  // namespace bmi::plan
