#pragma once

#include "model/lowering/builtin.hpp"

// `draw(d)`: a fresh value from a distribution. It is a latent site that only reports may use.

namespace bmi::model {

Value lower_fresh_draw(const Arguments& arguments);

/// Throws if a prior, a likelihood or a parameter depends on a fresh draw.
void refuse_fresh_draws_in_posterior(const Model& model);

/// Removes the fresh draws and the reports that use them, which are made after the fit.
void remove_fresh_draws(Model& model);

}  // namespace bmi::model
