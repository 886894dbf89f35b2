#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "math/boost_policy.hpp"
#include "math/constants.hpp"
#include "math/quadrature.hpp"
#include "math/special.hpp"

namespace bmi::math {
namespace {

using std::numbers::ln2;
using std::numbers::sqrt2;

/// From here on, a few terms of Laplace's continued fraction give the hazard in full.
constexpr double far_tail = 15;

double log_normal_density(double z) { return -0.5 * z * z - log_sqrt_two_pi; }

/// The log mass below -distance, for a shape that is not negative. This is Φ - 2T in terms of Owen's T,
/// which cancels here, so the density is integrated instead, relative to its value at the end.
double log_short_tail(double distance, double shape) {
  if (std::isinf(shape)) return -infinity;
  const double at_end = ln2 + log_normal_density(distance) + log_inv_probit(-shape * distance);
  if (std::isinf(at_end)) return at_end;
  const double scale = std::hypot(1.0, shape);
  const double start = scale * distance;
  const double hazard = normal_hazard(shape * distance);
  const double mass = integrate_tail(start, 1, [&](double s) {
    return std::exp(-s * (start + s / 2)) * hazard / normal_hazard(shape * (distance + s / scale));
  });
  return at_end + std::log(mass / scale);
}

/// The same for any shape: the densities at opposite shapes add up to twice the normal.
double log_left_tail(double distance, double shape) {
  if (shape >= 0) return log_short_tail(distance, shape);
  const double both = ln2 + log_inv_probit(-distance);
  const double excess = log_short_tail(distance, -shape) - both;
  return both + log1mexp(std::fmin(excess, -ln2));
}

}  // namespace

double probit(double p) {
  if (!(p >= 0 && p <= 1)) return not_a_number;
  return -sqrt2 * boost::math::erfc_inv(2 * p, BoostPolicy{});
}

double inv_probit(double z) { return 0.5 * std::erfc(-z / sqrt2); }

double log_inv_probit(double z) {
  if (z > 0) return std::log1p(-inv_probit(-z));
  if (z > -far_tail) return std::log(inv_probit(z));
  return log_normal_density(z) - std::log(normal_hazard(-z));
}

double normal_hazard(double z) {
  if (z < far_tail) return std::exp(log_normal_density(z)) / inv_probit(-z);
  double hazard = z;
  for (int n = 10; n > 0; --n) hazard = z + n / hazard;
  return hazard;
}

double log_skew_normal_cdf(double z, double shape) {
  if (std::isnan(z) || std::isnan(shape)) return not_a_number;
  if (std::isinf(z)) return z > 0 ? 0 : -infinity;
  if (z <= 0) return log_left_tail(-z, shape);
  const double above = log_left_tail(z, -shape);
  if (above < -ln2) return log1mexp(above);
  // Between -z and z the mass is the normal's, whatever the shape.
  return log_add_exp(std::log(std::erf(z / sqrt2)), log_left_tail(z, shape));
}

}  // namespace bmi::math
