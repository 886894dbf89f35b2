// The gamma function and its relatives at positive arguments, as partial functions.

/// From here on, Stirling's series is exact.
constexpr int stirling_start = 10;

/// The error in Stirling's formula for lgamma, given 1 / x.
HWY_INLINE Vector stirling_series_at(Vector inverse) {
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
                                     stirling_series_at(all(1) / a) + all(math::log_sqrt_two_pi - 0.5));
  return hn::IfThenElse(large, stirling,
                        hn::MulAdd(near.offset, polynomial(near.offset, series),
                                   hn::IfThenElse(near.below, negate(logged), logged)));
}

/// From `stirling_start` on.
HWY_INLINE Vector stirling_error(Vector a) {
  return only_if(a >= all(stirling_start), stirling_series_at(all(1) / a));
}

/// With r the root, digamma(x) = digamma(x + 1) - 1 / x is a multiple of x - r, which is taken outside.
HWY_INLINE Vector digamma_near_root(Vector x) {
  constexpr double root = 1.4616321449683622;
  constexpr double rest_of_root = 9.549995429965697e-17;
  static constexpr auto quotient = [] {
    std::array<double, digamma_near_two.size() - 1> c{};
    double carried = 0;
    for (std::size_t k = c.size(); k-- > 0;) c[k] = carried = digamma_near_two[k + 1] + (root - 1) * carried;
    return c;
  }();
  return (x - all(root) - all(rest_of_root)) * (polynomial(x - all(1), quotient) + all(1 / root) / x);
}

HWY_INLINE Vector digamma(Vector x) {
  static constexpr auto series = economise<20>(digamma_near_two, -0.5, 0.5);
  const Mask large = x >= all(stirling_start);
  const NearTwo near = near_two(x);
  const Vector ratio = hn::IfThenElse(large, all(1), near.slope) / hn::IfThenElse(large, x, near.product);
  Vector value = polynomial(near.offset, series) + hn::IfThenElse(near.below, negate(ratio), ratio);
  if (!hn::AllFalse(tag, large))
    value = hn::IfThenElse(large, log(x) - hn::MulAdd(ratio, all(0.5), digamma_error(ratio)), value);
  if (const Mask cancels = between(x, 1.3, 1.6); !hn::AllFalse(tag, cancels))
    value = hn::IfThenElse(cancels, digamma_near_root(x), value);
  return only_if(x > all(least_ordinary), value);
}

/// Of order 0 only.
HWY_INLINE Vector polygamma(Vector order, Vector b) { return only_if(is_zero(order), digamma(b)); }

/// Where ten factors neither overflow nor underflow, and the step is not lost in the Stirling errors.
HWY_INLINE Mask is_ordinary_rise(Vector x, Vector step) {
  return hn::And(between(x, 1e-100, 1e14), hn::Or(is_zero(step), between(step, 0.01, 1e14)));
}

// The rises move x up to where Stirling's series holds, by terms that are all positive.

/// `keeps_digits` leaves out the results that are small beside their terms.
template <bool keeps_digits>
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
                         (stirling_series_at(all(1) / to) - stirling_series_at(inverse));
  const Vector value = only_if(is_ordinary_rise(x, step), shifted - log1p(excess / product));
  return keeps_digits ? only_if(abs(value) * all(8) >= shifted, value) : value;
}

/// Like its scalar meaning, it is a difference, and so has an absolute error near its roots.
HWY_NOINLINE Vector lbeta(Vector a, Vector b) {
  const Vector small = only_if(neither_is_nan(a, b), hn::Min(a, b));
  return lgamma(small) - log_rising<false>(hn::Max(a, b), small);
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

/// The log of x (x + 1) ... (x + step - 1), or its slope, for whole steps of at most `most`. Factors are
/// taken two at a time, which halves the latency.
template <bool slope>
HWY_INLINE Vector short_rise(Vector x, Vector step, int most) {
  Vector product = all(1);
  Vector derivative = zeros();
  Vector j = zeros();
  for (int k = 0; k < most; k += 2, j += all(2)) {
    const Mask has_first = j < step;
    const Mask has_second = j + all(1) < step;
    const Vector first = hn::IfThenElse(has_first, x + j, all(1));
    const Vector second = hn::IfThenElse(has_second, x + (j + all(1)), all(1));
    const Vector pair_slope = hn::IfThenElseZero(has_first, second) + hn::IfThenElseZero(has_second, first);
    derivative = hn::MulAdd(derivative, first * second, product * pair_slope);
    product *= first * second;
  }
  const Mask ordinary = hn::And(x >= all(1e-100), product < all(most_ordinary));
  return only_if(ordinary, slope ? derivative / product : log(product));
}
