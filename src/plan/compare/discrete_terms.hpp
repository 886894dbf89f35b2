#pragma once

#include "plan/compare/terms.hpp"

namespace bmi::plan {

/// An outcome can all but fix a discrete parameter of its own, such as the label of its component, so that no
/// draw shows the values that it could have had. This sums each of `terms`, which are by member, over such a
/// parameter. Where a few terms share one, it marks them as suspects.
void sum_over_own_parameters(const model::Model& model, Terms& terms);

}  // namespace bmi::plan
