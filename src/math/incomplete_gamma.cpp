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

/// log(x^a exp(-x) / Γ(a)): the density of log(x).
double log_density(double a, double x) {
  if (a < 10) return a * log(x) - x - lgamma(a);
  return 0.5 * log(a) - log_sqrt_two_pi - stirling_error(a) - deviance(a, x);
}

Dual log_density(Dual shape, double x) {
  const double a = shape.value;
  const double score =
      a < 100 ? log(x) - polygamma(0, a) : log_ratio(x, a) + 0.5 / a - stirling_error_derivative(1, a);
  return {log_density(a, x), shape.slope * score};
}

template <typename Number>
Tail<Number> tail_from_hazard(Side side, Number a, double x, Number hazard) {
  const Number log_hazard = log(hazard);
  return {side, log_density(a, x) - log_hazard, value_of(log_hazard)};
}

/// DLMF 8.7.1, in a form whose every term shrinks with the shape, so that 1 - P keeps its digits.
template <typename Number>
Tail<Number> small_shape_series(Number a, double x) {
  Number sum = 0;
  double power = 1;
  for (int n = 1; n < max_terms; ++n) {
    power *= -x / n;
    const Number term = power / (a + n);
    sum = sum + term;
    if (is_negligible(term, sum)) break;
  }
  const Number log_series = log1p(a * sum);
  return {Side::lower, a * log(x) - log_rising(1, a) + log_series,
          log(value_of(a)) - value_of(log_series) - x};
}

/// DLMF 8.7.1.
template <typename Number>
Tail<Number> lower_series(Number a, double x) {
  Number term = 1, sum = 1;
  for (int n = 1; n < max_terms && !is_negligible(term, sum); ++n) {
    term = term * (x / (a + n));
    sum = sum + term;
  }
  return tail_from_hazard(Side::lower, a, x, a / sum);
}

/// Legendre's continued fraction.
template <typename Number>
Tail<Number> upper_fraction(Number a, double x) {
  const Number first = x - a + 1;
  const auto terms = [&](double n) { return std::pair<Number, Number>{n * (a - n), first + 2 * n}; };
  return tail_from_hazard(Side::upper, a, x, continued_fraction(first, terms));
}

/// Integrates the density of log(x), away from the mean.
template <typename Number>
Tail<Number> by_quadrature(Number a, double x) {
  const double outward = x < value_of(a) ? -1 : 1;
  const Number slope = outward * (x - a);
  const Number mass = integrate_tail(value_of(slope), x,
                                     [&](double s) { return exp(-slope * s - x * expm1mx(outward * s)); });
  return tail_from_hazard(outward < 0 ? Side::lower : Side::upper, a, x, 1 / mass);
}

/// Whichever tail can be computed directly.
template <typename Number>
Tail<Number> gamma_tail(Number a, double x) {
  const double shape = value_of(a);
  if (!(shape > 0 && x >= 0) || std::isnan(x - shape)) {
    return {Side::lower, a * not_a_number, not_a_number};
  }
  if (x == 0 || shape == infinity) return {Side::lower, -infinity, log(shape)};
  if (x == infinity) return {Side::upper, -infinity, infinity};
  if (shape > large_shape && x > shape / 2 && x < 2 * shape) return by_quadrature(a, x);
  if (x >= shape + 1) return upper_fraction(a, x);
  return shape < 1 ? small_shape_series(a, x) : lower_series(a, x);
}

/// The density over the mass of a tail, with its limits at the ends.
double hazard_in_x(Side side, double a, double x) {
  if (a > 0 && x == 0) return side == Side::lower || a < 1 ? infinity : a == 1 ? 1 : 0;
  if (a > 0 && x == infinity) return side == Side::lower ? 0 : 1;
  if (a == infinity && x > 0) return side == Side::lower ? infinity : 0;
  return exp(gamma_tail(a, x).on(side).log_hazard - log(x));
}

/// The log of the quantile: Wilson and Hilferty's, or the bound from P <= x^a / Γ(a + 1) if that is higher.
double guess_log_quantile(double a, double p) {
  const double cube_root = 1 - 1 / (9 * a) + probit(p) / (3 * std::sqrt(a));
  return std::fmax(log(a) + 3 * log(cube_root), (log(p) + lgamma(a + 1)) / a);
}

}  // namespace

double log_gamma_p(double a, double x) { return gamma_tail(a, x).on(Side::lower).log_mass; }
double log_gamma_q(double a, double x) { return gamma_tail(a, x).on(Side::upper).log_mass; }
double log_gamma_p_da(double a, double x) { return gamma_tail(Dual{a, 1}, x).on(Side::lower).log_mass.slope; }
double log_gamma_q_da(double a, double x) { return gamma_tail(Dual{a, 1}, x).on(Side::upper).log_mass.slope; }
double log_gamma_p_dx(double a, double x) { return hazard_in_x(Side::lower, a, x); }
double log_gamma_q_dx(double a, double x) { return -hazard_in_x(Side::upper, a, x); }

double gamma_quantile(double a, double p) {
  if (!(a > 0 && p >= 0 && p <= 1)) return not_a_number;
  if (p == 0) return 0;
  if (p == 1 || a == infinity) return infinity;
  return exp(find_quantile(p, guess_log_quantile(a, p), [a](double u) { return gamma_tail(a, exp(u)); }));
}

}  // namespace bmi::math
