#include "exact/laws/moments.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "math/special.hpp"

namespace bmi::exact {
namespace {

constexpr std::size_t middle = std::tuple_size_v<QuadratureValues> / 2;
constexpr double step = 0.125;

/// Only terms this many steps out, where the tail has a mass of 1e-8, can show that an integral diverges.
constexpr std::size_t far_out = 20;

/// The mass beyond the point that is `distance` steps from the median.
double tail_mass(double distance) { return math::inv_logit(-std::numbers::pi * std::sinh(step * distance)); }

double weight(double distance) {
  const double tail = tail_mass(distance);
  return step * std::numbers::pi * std::cosh(step * distance) * tail * (1 - tail);
}

struct Integral {
  double value;
  bool converged;
};

/// The expectation of (f - origin)^order. Each side ends where f is not finite.
Integral integrate(const QuadratureValues& values, double origin, int order) {
  const auto term = [&](std::size_t i) {
    return weight(std::abs(static_cast<double>(i) - middle)) * std::pow(values[i] - origin, order);
  };
  double total = term(middle);
  double coarse = 2 * total;
  double size = std::abs(total);
  double outermost = 0;
  double growing = 0;
  for (const bool upwards : {false, true}) {
    std::array<double, 3> latest{};
    std::size_t distance = 1;
    for (; distance <= middle; ++distance) {
      const double next = term(upwards ? middle + distance : middle - distance);
      if (!std::isfinite(next)) break;
      total += next;
      coarse += distance % 2 == 0 ? 2 * next : 0;
      size += std::abs(next);
      latest = {std::abs(next), latest[0], latest[1]};
    }
    outermost = std::max(outermost, latest[0]);
    // The very last term may be at a point that has been rounded.
    if (distance > far_out && latest[1] > latest[2]) growing = std::max({growing, latest[0], latest[1]});
  }
  if (growing > 1e-3 * size) return {math::not_a_number, true};
  // Halving the step squares the error.
  return {total, outermost <= 1e-12 * size && std::abs(total - coarse) <= 1e-6 * size};
}

}  // namespace

QuadratureValues quadrature_points(const Law& law) {
  QuadratureValues points;
  for (std::size_t distance = 0; distance <= middle; ++distance) {
    const double tail = tail_mass(static_cast<double>(distance));
    points[middle + distance] = law.upper_quantile(tail);
    points[middle - distance] = law.quantile(tail);
  }
  return points;
}

QuadratureValues distinct(const QuadratureValues& points) {
  QuadratureValues result = points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i != middle && points[i] == points[i < middle ? i + 1 : i - 1]) result[i] = math::not_a_number;
  }
  return result;
}

Moments moments_of(const QuadratureValues& values) {
  const Integral shift = integrate(values, values[middle], 1);
  const double mean = values[middle] + shift.value;
  if (std::isnan(mean)) return {mean, mean, shift.converged};
  const Integral variance = integrate(values, mean, 2);
  return {mean, std::sqrt(variance.value), shift.converged && variance.converged};
}

Moments finite_moments(const Law& law) {
  constexpr std::size_t finest = 64;  // Parts of a step.
  const double median = law.quantile(0.5);
  double total = weight(0);
  double first = 0;
  double second = 0;
  Moments latest{math::not_a_number, math::not_a_number, false};
  for (std::size_t stride = 2 * finest; stride > 0 && !latest.converged; stride /= 2) {
    // After the first round, every other point is already in the sums.
    for (std::size_t i = stride; i <= middle * finest; i += stride == 2 * finest ? stride : 2 * stride) {
      const double distance = static_cast<double>(i) / finest;
      const double tail = tail_mass(distance);
      const double share = weight(distance);
      for (const double x : {law.quantile(tail), law.upper_quantile(tail)}) {
        total += share;
        first += share * (x - median);
        second += share * (x - median) * (x - median);
      }
    }
    const double sd = std::sqrt(second / total - std::pow(first / total, 2));
    latest = {median + first / total, sd, std::abs(sd - latest.sd) <= 1e-8 * sd};
  }
  return latest;
}

}  // namespace bmi::exact
