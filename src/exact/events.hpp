#pragma once

#include "exact/joint.hpp"

namespace bmi::exact {

/// The probability of each element of `condition`, where it says that one linear or monotone quantity is
/// inside an interval or outside it; NaN elsewhere.
std::vector<double> probabilities_of(Expr condition, const Joint& joint);

}  // namespace bmi::exact
