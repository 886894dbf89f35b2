#include <algorithm>
#include <cmath>
#include <numbers>

#include "math/dual.hpp"
#include "math/quadrature.hpp"
#include "math/special.hpp"

namespace bmi::math {
namespace {

using std::exp;
using std::log;
using std::log1p;
using std::numbers::pi;

/// log I₀(x) - x, by the power series or, once that is exact, the asymptotic one (DLMF 10.25.2, 10.40.1).
template <typename Number>
Number scaled_log_bessel(Number x) {
  const bool asymptotic = value_of(x) > 25;
  const Number base = asymptotic ? 1 / (8 * x) : x * x / 4;
  Number term = base, sum = base;
  for (double n = 2; !is_negligible(term, sum); ++n) {
    term = term * (base * (asymptotic ? (2 * n - 1) * (2 * n - 1) / n : 1 / (n * n)));
    sum = sum + term;
  }
  return log1p(sum) - (asymptotic ? 0.5 * log(x) + log_sqrt_two_pi : x);
}

/// 1 - cos(angle), without cancelling.
double versine(double angle) {
  const double half_chord = std::sin(angle / 2);
  return 2 * half_chord * half_chord;
}

template <typename Number>
Number cdf(double angle, Number kappa) {
  const double distance = std::abs(angle);
  if (!(distance <= pi && value_of(kappa) >= 0)) return kappa * not_a_number;
  if (angle == 0) return 0.5;
  if (value_of(kappa) == infinity) return angle < 0 ? 0 : 1;
  const double last_versine =
      std::min(2.0, versine(distance) + negligible_log_drop / std::abs(value_of(kappa)));
  const double length = std::max(0.0, 2 * std::asin(std::sqrt(last_versine / 2)) - distance);
  const Number log_peak = -scaled_log_bessel(kappa) - 2 * log_sqrt_two_pi;
  const Number tail =
      integrate(length, [&](double s) { return exp(log_peak - kappa * versine(distance + s)); });
  return angle < 0 ? tail : 1 - tail;
}

}  // namespace

double log_bessel_i0e(double x) { return x >= 0 ? scaled_log_bessel(x) : not_a_number; }

double log_bessel_i0e_dx(double x) {
  if (x > 1 / epsilon) return -0.5 / x;
  return x >= 0 ? scaled_log_bessel(Dual{x, 1}).slope : not_a_number;
}

double von_mises_cdf(double angle, double kappa) { return cdf(angle, kappa); }
double von_mises_cdf_dkappa(double angle, double kappa) { return cdf(angle, Dual{kappa, 1}).slope; }

}  // namespace bmi::math
