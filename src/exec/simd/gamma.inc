// The gamma function and its relatives at positive arguments, as partial functions.

/// From here on, Stirling's series is exact.
constexpr int stirling_start = 10;

/// The error in Stirling's formula for lgamma, given 1 / x.
HWY_INLINE Vector stirling_error(Vector inverse) {
  return inverse * polynomial(inverse * inverse, math::stirling_series);
}

/// log(x) - digamma(x) - 1 / 2x, given 1 / x.
HWY_INLINE Vector digamma_error(Vector inverse) {
  static constexpr auto series = [] {
    auto c = math::stirling_series;
    for (std::size_t k = 0; k < c.size(); ++k) c[k] *= static_cast<double>(2 * k + 1);
    return c;
  }();
  const Vector w = inverse * inverse;
  return w * polynomial(w, series);
}

/// The Taylor coefficients of digamma(2 + t): 1 - γ, and then ζ(k + 1) - 1 with alternating signs, each
/// summed by the Euler-Maclaurin formula.
constexpr auto digamma_near_two = [] {
  constexpr double last = 256;
  std::array<double, 30> c{1 - std::numbers::egamma};
  for (double n = last; n >= 2; --n) {
    double term = -1 / n;
    for (std::size_t k = 1; k < c.size(); ++k) {
      const auto s = static_cast<double>(k + 1);
      const double tail = n / (s - 1) + 0.5 + s / (12 * n) - s * (s + 1) * (s + 2) / (720 * n * n * n);
      term /= -n;
      c[k] += n == last ? term * tail : term;
    }
  }
  return c;
}();

/// Γ(x) is Γ(2 + offset) times the product, or over it when x is below 3/2.
struct NearTwo {
  Vector offset;
  Vector product;
  Vector slope;  ///< Of the product.
  Mask below;
};

HWY_INLINE NearTwo near_two(Vector x) {
  const Vector shifter = all(0x1.8p52);
  const Vector nearest = (x + shifter) - shifter;
  NearTwo result{x - nearest, all(1), zeros(), nearest < all(2)};
  const auto include = [&](Mask wanted, Vector factor) HWY_ATTR {
    result.slope = hn::IfThenElse(wanted, hn::MulAdd(result.slope, factor, result.product), result.slope);
    result.product = hn::IfThenElse(wanted, result.product * factor, result.product);
  };
  include(result.below, x);
  include(is_zero(nearest), x + all(1));
#pragma GCC unroll 8
  for (int j = 1; j + 2 <= stirling_start; ++j) include(nearest >= all(j + 2), x - all(j));
  return result;
}

HWY_INLINE Vector lgamma(Vector a) {
  static constexpr auto series = [] {
    auto c = digamma_near_two;
    for (std::size_t k = 0; k < c.size(); ++k) c[k] /= static_cast<double>(k + 1);
    return economise<18>(c, -0.5, 0.5);
  }();
  const Mask large = a >= all(stirling_start);
  const NearTwo near = near_two(a);
  const Vector logged = log(only_if(a > zeros(), hn::IfThenElse(large, a, near.product)));
  const Vector stirling = hn::MulAdd(a - all(0.5), logged - all(1),
                                     stirling_error(all(1) / a) + all(math::log_sqrt_two_pi - 0.5));
  return hn::IfThenElse(large, stirling,
                        hn::MulAdd(near.offset, polynomial(near.offset, series),
                                   hn::IfThenElse(near.below, negate(logged), logged)));
}

/// Of order 0 only, and away from its root.
HWY_INLINE Vector polygamma(Vector order, Vector b) {
  static constexpr auto series = economise<20>(digamma_near_two, -0.5, 0.5);
  const Mask large = b >= all(stirling_start);
  const NearTwo near = near_two(b);
  const Vector ratio = hn::IfThenElse(large, all(1), near.slope) / hn::IfThenElse(large, b, near.product);
  const Vector value =
      hn::IfThenElse(large, log(b) - hn::MulAdd(ratio, all(0.5), digamma_error(ratio)),
                     polynomial(near.offset, series) + hn::IfThenElse(near.below, negate(ratio), ratio));
  return only_if(hn::AndNot(between(b, 1.3, 1.6), hn::And(is_zero(order), b > all(least_ordinary))), value);
}

/// Where ten factors neither overflow nor underflow, and the step is not lost in the Stirling errors.
HWY_INLINE Mask is_ordinary_rise(Vector x, Vector step) {
  return hn::And(between(x, 1e-100, 1e14), hn::Or(is_zero(step), between(step, 0.01, 1e14)));
}

// Both of these move x up to where Stirling's series holds, by terms that are all positive.

HWY_INLINE Vector log_rising(Vector x, Vector step) {
  Vector product = all(1);  // Of x + j.
  Vector excess = zeros();  // The product of x + j + step, less that one.
#pragma GCC unroll 10
  for (int j = 0; j < stirling_start; ++j) {
    excess = hn::MulAdd(excess, x + all(j) + step, product * step);
    product *= x + all(j);
  }
  const Vector from = x + all(stirling_start);
  const Vector to = from + step;
  const Vector inverse = all(1) / from;
  const Vector shifted = hn::MulAdd(from - all(0.5), log1p(step * inverse), step * (log(to) - all(1))) +
                         (stirling_error(all(1) / to) - stirling_error(inverse));
  const Vector value = shifted - log1p(excess / product);
  return only_if(hn::And(is_ordinary_rise(x, step), abs(value) * all(8) >= shifted), value);
}

/// Of order 0 only.
HWY_INLINE Vector polygamma_difference(Vector order, Vector x, Vector step) {
  Vector numerator = zeros();  // With the denominator, the sum of 1 / (x + j)(x + j + step).
  Vector denominator = all(1);
#pragma GCC unroll 10
  for (int j = 0; j < stirling_start; ++j) {
    const Vector factor = (x + all(j)) * (x + all(j) + step);
    numerator = hn::MulAdd(numerator, factor, denominator);
    denominator *= factor;
  }
  const Vector from = all(1) / (x + all(stirling_start));
  const Vector to = all(1) / (x + all(stirling_start) + step);
  const Vector value = hn::MulAdd(step, hn::MulAdd(from * to, all(0.5), numerator / denominator),
                                  log1p(step * from) + (digamma_error(from) - digamma_error(to)));
  return only_if(hn::And(is_zero(order), is_ordinary_rise(x, step)), value);
}
