#pragma once

#include "exact/joint.hpp"
#include "exact/solve.hpp"

namespace bmi::exact {

/// See `Posterior::marginals`.
void marginals_of(Expr value, IntervalChoice interval, const Joint& joint, const Posterior::Take& take);

}  // namespace bmi::exact
