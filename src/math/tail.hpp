#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/dual.hpp"

// What the incomplete gamma and beta functions share. Both are the mass in a tail of a density that is
// log-concave on an unbounded scale: that of log(x), or of logit(x). `Number` is `double` or `Dual`.

namespace bmi::math {

/// From this shape on, series and continued fractions are slow near the mean, and quadrature takes over.
inline constexpr double large_shape = 1000;

/// Several times as many terms as any series or continued fraction needs below that shape.
inline constexpr int max_terms = 2000;

enum class Side { lower, upper };

template <typename Number>
struct Tail {
  Side side;
  Number log_mass;
  double log_hazard;  ///< Of the density at its end, on the unbounded scale, over its mass.

  /// This tail, or the rest of the distribution.
  Tail on(Side wanted) const {
    if (wanted == side) return *this;
    const Number rest = log1mexp(log_mass);
    return {wanted, rest, log_hazard + value_of(log_mass) - value_of(rest)};
  }
};

/// first + a₁ / (b₁ + a₂ / (b₂ + ...)), where `terms(n)` is the pair aₙ, bₙ. Steed's method makes it a sum,
/// in which a derivative is seen to converge as the value is.
template <typename Number, typename Terms>
Number continued_fraction(Number first, Terms terms) {
  const auto [a1, b1] = terms(1);
  Number ratio = 1 / b1;
  Number change = a1 * ratio;
  Number sum = first + change;
  for (int n = 2; n < max_terms && !is_negligible(change, sum); ++n) {
    const auto [a, b] = terms(n);
    const Number carried = a * ratio;
    ratio = 1 / (b + carried);
    change = -carried * ratio * change;
    sum = sum + change;
  }
  return sum;
}

/// The point on the unbounded scale with mass `p` below it, given `tail_at(point)`: Newton's method on the
/// log of the smaller tail, with bisection where that strays or crawls.
template <typename TailAt>
double find_quantile(double p, double guess, TailAt tail_at) {
  const Side side = p <= 0.5 ? Side::lower : Side::upper;
  const double target = side == Side::lower ? std::log(p) : std::log1p(-p);
  constexpr double limit = 750;  // Past it, the exponential overflows or is 0.
  double low = -limit, high = limit, last_step = infinity;
  double point = std::clamp(guess, low, high);
  for (int i = 0; i < max_terms; ++i) {
    const Tail<double> tail = tail_at(point).on(side);
    const double excess = side == Side::lower ? tail.log_mass - target : target - tail.log_mass;
    (excess > 0 ? high : low) = point;
    double step = -excess / std::exp(tail.log_hazard);
    const double resolution = 2 * epsilon * std::max(1.0, std::abs(point));
    if (std::abs(excess) < 1e-9 || std::abs(step) < resolution) return point + step;
    if (high - low < resolution) break;
    if (!(point + step > low && point + step < high && std::abs(step) < 0.9 * last_step)) {
      step = (low + high) / 2 - point;
    }
    last_step = std::abs(step);
    point += step;
  }
  return point;
}

}  // namespace bmi::math
