#pragma once

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>

namespace bmi::math {

/// A tail is cut where its density has fallen by this much in logs.
inline constexpr double negligible_log_drop = 45;

using TailRule = boost::math::quadrature::gauss<double, 30>;

/// The integral from 0 to `length` of a smooth function that falls by no more than about that.
template <typename Integrand>
auto integrate(double length, Integrand f) {
  const double half = length / 2;
  decltype(f(0.0)) sum = 0;
  for (std::size_t i = 0; i < TailRule::abscissa().size(); ++i) {
    const double offset = half * TailRule::abscissa()[i];
    sum = sum + TailRule::weights()[i] * (f(half - offset) + f(half + offset));
  }
  return half * sum;
}

/// The integral from 0 to infinity of a function that is close to exp(-slope s - curvature s² / 2).
template <typename Integrand>
auto integrate_tail(double slope, double curvature, Integrand f) {
  const double root = std::hypot(slope / 2, std::sqrt(negligible_log_drop / 2) * std::sqrt(curvature));
  return integrate(negligible_log_drop / (slope / 2 + root), f);
}

}  // namespace bmi::math
