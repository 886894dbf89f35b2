#pragma once

#include "model/model.hpp"

namespace bmi::model {

/// Replaces each `jeffreys` with the prior that the likelihoods imply: the root of the determinant of their
/// expected information in the parameters of its statement, less the factors that are free of those. It comes
/// after all the statements are lowered, and before the sites have densities.
void resolve_jeffreys(Model& model);

}  // namespace bmi::model
