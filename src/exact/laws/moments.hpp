#pragma once

#include <array>

#include "exact/laws/law.hpp"

// E f(x) is the integral of f(quantile(u)) over 0 < u < 1. The tanh-sinh rule gives it to the last digits for
// a smooth f, whatever the tails do, and its outermost terms show whether the integral exists.

namespace bmi::exact {

using QuadratureValues = std::array<double, 81>;

/// The quantiles at which the rule needs f.
QuadratureValues quadrature_points(const Law& law);

/// The same with NaN for those that rounding has piled up at an end, which would hide a pole of f there.
QuadratureValues distinct(const QuadratureValues& points);

struct Moments {
  double mean;  ///< NaN where the integral diverges.
  double sd;
  bool converged;  ///< Each is accurate, or else plainly does not exist.
};

Moments moments_of(const QuadratureValues& values);

/// Those of a law that is bounded or has light tails. The rule is refined until they settle, since a distant
/// bound on a heavy tail puts a sharp bend in the quantiles.
Moments finite_moments(const Law& law);

}  // namespace bmi::exact
