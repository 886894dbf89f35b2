#include <algorithm>
#include <cmath>
#include <utility>

#include "math/quadrature.hpp"
#include "math/special.hpp"
#include "math/tail.hpp"

namespace bmi::math {
namespace {

using std::exp;
using std::log;
using std::log1p;

/// A point of the unit interval and its complement. Only the smaller of the two need be exact.
struct Point {
  double x, y;

  Point mirrored() const { return {y, x}; }
  double log_x() const { return x < y ? log(x) : log1p(-y); }
  double log_y() const { return mirrored().log_x(); }
};

/// a - (a + b) x: how far the point is below the mean, and the slope of the log density of logit(x).
double shortfall(double a, double b, Point at) {
  return at.x < at.y ? std::fma(-(a + b), at.x, a) : std::fma(a + b, at.y, -b);
}

Dual shortfall(Dual a, Dual b, Point at) {
  return {shortfall(a.value, b.value, at), a.slope * at.y - b.slope * at.x};
}

/// log(x^a y^b / B(a, b)): the density of logit(x).
double log_density(double a, double b, Point at) {
  if (std::min(a, b) < 20) return a * at.log_x() + b * at.log_y() - lbeta(a, b);
  const double n = a + b, gap = shortfall(a, b, at);
  return 0.5 * log(a / n * b) - log_sqrt_two_pi + stirling_error(n) - stirling_error(a) - stirling_error(b) -
         deviance(a, n * at.x, gap) - deviance(b, n * at.y, -gap);
}

/// Its derivative in `a`.
double score(double a, double b, Point at) {
  const double relative_gap = shortfall(a, b, at) / a;
  if (std::min(a, b) < large_shape || std::abs(relative_gap) > 0.5) {
    return at.log_x() + polygamma_difference(0, a, b);
  }
  return log1p(-relative_gap) + 0.5 * b / (a + b) / a + stirling_error_derivative(1, a + b) -
         stirling_error_derivative(1, a);
}

Dual log_density(Dual a, Dual b, Point at) {
  Dual result = log_density(a.value, b.value, at);
  if (a.slope != 0) result.slope += a.slope * score(a.value, b.value, at);
  if (b.slope != 0) result.slope += b.slope * score(b.value, a.value, at.mirrored());
  return result;
}

template <typename Number>
Tail<Number> tail_from_hazard(Number a, Number b, Point at, Number hazard) {
  const Number log_hazard = log(hazard);
  return {Side::lower, log_density(a, b, at) - log_hazard, value_of(log_hazard)};
}

/// DLMF 8.17.7, in a form whose every term shrinks with `a`, so that 1 - I keeps its digits.
template <typename Number>
Tail<Number> small_shape_series(Number a, Number b, Point at) {
  Number sum = 0, power = 1;
  for (int n = 1; n < max_terms; ++n) {
    power = power * ((n - b) * (at.x / n));
    const Number term = power / (a + n);
    sum = sum + term;
    if (is_negligible(term, sum)) break;
  }
  const Number log_series = log1p(a * sum);
  return {Side::lower, a * at.log_x() + log_rising(b, a) - log_rising(1, a) + log_series,
          log(value_of(a)) - value_of(log_series) + value_of(b) * at.log_y()};
}

/// The continued fraction of DiDonato and Morris (1992), which does not cancel when one shape is huge.
template <typename Number>
Tail<Number> by_fraction(Number a, Number b, Point at) {
  const Number gap = shortfall(a, b, at) + 1;
  const auto terms = [&](double n) {
    const Number scale = 1 / (a + (2 * n - 1));
    const Number shared = n * at.x * (b - n) * scale;
    return std::pair<Number, Number>{(a + (n - 1)) * scale * ((a + b + (n - 1)) * at.x) * shared,
                                     n + shared + (a + n) / (a + (2 * n + 1)) * (gap + n * (1 + at.y))};
  };
  return tail_from_hazard(a, b, at, continued_fraction(a / (a + 1) * gap, terms));
}

/// Integrates the density of logit(x) downwards.
template <typename Number>
Tail<Number> by_quadrature(Number a, Number b, Point at) {
  const Number slope = shortfall(a, b, at);
  const Number mass = integrate_tail(value_of(slope), value_of(a + b) * at.x * at.y, [&](double s) {
    return exp(-slope * s - (a + b) * log1p(at.y * expm1mx(at.x * s) + at.x * expm1mx(-at.y * s)));
  });
  return tail_from_hazard(a, b, at, 1 / mass);
}

/// For a point that is below the mean, or near it.
template <typename Number>
Tail<Number> lower_tail(Number a, Number b, Point at) {
  if (at.x == 0 || value_of(a) == infinity) return {Side::lower, -infinity, log(value_of(a))};
  if (value_of(a) < 1) return small_shape_series(a, b, at);
  if (std::min(value_of(a), value_of(b)) > large_shape) return by_quadrature(a, b, at);
  return by_fraction(a, b, at);
}

bool is_past_centre(double a, double b, Point at) {
  return at.y == 0 || (at.x > 0 && (a + 1) * at.y < (b + 1) * at.x);
}

bool are_shapes(double a, double b) { return a > 0 && b > 0 && std::min(a, b) < infinity; }

/// Whichever tail can be computed directly.
template <typename Number>
Tail<Number> beta_tail(Number a, Number b, Point at) {
  if (!(are_shapes(value_of(a), value_of(b)) && at.x >= 0 && at.y >= 0)) {
    return {Side::lower, a * not_a_number, not_a_number};
  }
  if (!is_past_centre(value_of(a), value_of(b), at)) return lower_tail(a, b, at);
  Tail<Number> tail = lower_tail(b, a, at.mirrored());
  tail.side = Side::upper;
  return tail;
}

template <typename Number>
Tail<Number> below(Number a, Number b, double x) {
  return beta_tail(a, b, {x, 1 - x}).on(Side::lower);
}

}  // namespace

double log_beta_inc(double a, double b, double x) { return below(a, b, x).log_mass; }
double log_beta_inc_da(double a, double b, double x) { return below<Dual>({a, 1}, b, x).log_mass.slope; }
double log_beta_inc_db(double a, double b, double x) { return below<Dual>(a, {b, 1}, x).log_mass.slope; }

double log_beta_inc_dx(double a, double b, double x) {
  if (x == 1 && are_shapes(a, b)) return b < 1 ? infinity : b == 1 ? a : 0;
  if (b == infinity && x > 0 && x < 1 && are_shapes(a, b)) return 0;
  return exp(below(a, b, x).log_hazard - log(x * (1 - x)));
}

double beta_quantile(double a, double b, double p) {
  if (!(are_shapes(a, b) && p >= 0 && p <= 1)) return not_a_number;
  if (p == 0 || p == 1) return p;
  if (std::isinf(a + b)) return a > b ? 1 : 0;
  const double guess = log_ratio(a, b) + probit(p) * std::sqrt(1 / (a + 0.5) + 1 / (b + 0.5));
  const auto tail_at = [a, b](double u) { return beta_tail(a, b, {inv_logit(u), inv_logit(-u)}); };
  return inv_logit(find_quantile(p, guess, tail_at));
}

}  // namespace bmi::math
