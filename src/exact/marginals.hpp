#pragma once

#include "exact/joint.hpp"
#include "exact/solve.hpp"

namespace bmi::exact {

/// See `Posterior::marginals`.
std::vector<Posterior::Marginal> marginals_of(Expr value, IntervalChoice interval, const Joint& joint);

}  // namespace bmi::exact
