#pragma once

#include <cmath>

#include "math/constants.hpp"
#include "math/special.hpp"

namespace bmi::math {

/// A number with its derivative in one direction, so that an algorithm written once gives both.
struct Dual {
  Dual(double number, double derivative = 0) : value(number), slope(derivative) {}

  double value;
  double slope;

  friend Dual operator-(Dual a) { return {-a.value, -a.slope}; }
  friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
  friend Dual operator*(Dual a, Dual b) { return {a.value * b.value, a.slope * b.value + a.value * b.slope}; }
  friend Dual operator/(Dual a, Dual b) {
    const double ratio = a.value / b.value;
    return {ratio, (a.slope - ratio * b.slope) / b.value};
  }

  friend Dual exp(Dual a) {
    const double power = std::exp(a.value);
    return {power, power * a.slope};
  }
  friend Dual log(Dual a) { return {std::log(a.value), a.slope / a.value}; }
  friend Dual log1p(Dual a) { return {std::log1p(a.value), a.slope / (1 + a.value)}; }
  friend Dual log1mexp(Dual a) { return {math::log1mexp(a.value), -a.slope / std::expm1(-a.value)}; }
  friend Dual log_rising(Dual x, Dual step) {
    Dual result = math::log_rising(x.value, step.value);
    if (x.slope != 0) result.slope += x.slope * polygamma_difference(0, x.value, step.value);
    if (step.slope != 0) result.slope += step.slope * polygamma(0, x.value + step.value);
    return result;
  }
};

inline double value_of(double x) { return x; }
inline double value_of(Dual x) { return x.value; }

/// Whether adding `term` to `sum` changes nothing. A NaN counts, so that it ends an iteration.
inline bool is_negligible(double term, double sum) { return !(std::abs(term) > epsilon / 2 * std::abs(sum)); }
inline bool is_negligible(Dual term, Dual sum) {
  return is_negligible(term.value, sum.value) && is_negligible(term.slope, sum.slope);
}

}  // namespace bmi::math
