#include "stats/tails.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/vectors.hpp"

namespace bmi::stats {
namespace {

// A Cauchy has shape 1, and the farthest of its draws on each side hold nearly all of their variance. A t
// with 3 degrees of freedom has 1/3, and they hold a fifth.
constexpr double heavy_shape = 0.7;
constexpr double dominant_share = 0.7;
constexpr std::size_t draws_for_each_farthest = 400;

/// The shape of the tail whose draws, from the inside outwards, are `at(0)` … `at(length)`.
template <typename Draw>
double tail_shape(std::size_t length, const Draw& at) {
  std::vector<double> exceedances;
  for (std::size_t i = 1; i <= length; ++i) {
    if (at(i) != at(0)) exceedances.push_back(std::abs(at(i) - at(0)));
  }
  return exceedances.size() < length / 2 ? 0 : pareto_shape(exceedances);
}

[[gnu::always_inline]] inline double product_of_1p(double factor, std::span<const double> values) {
  Lanes lanes = Lanes{} + 1;
  for (; values.size() >= lane_count; values = values.subspan(lane_count))
    lanes *= 1 + factor * lanes_at(values.data());
  double product = (lanes[0] * lanes[2]) * (lanes[1] * lanes[3]);
  for (const double x : values) product *= 1 + factor * x;
  return product;
}

/// The sum of log(1 + factor * x), with one logarithm for each run of values whose product a double holds.
BMI_WIDE double sum_log1p(double factor, std::span<const double> values) {
  constexpr std::size_t run = 32;
  double total = 0;
  for (std::size_t first = 0; first < values.size(); first += run) {
    const std::span<const double> part = values.subspan(first, std::min(run, values.size() - first));
    const double product = product_of_1p(factor, part);
    if (std::isnormal(product) && std::abs(product - 1) > 1e-4) {
      total += std::log(product);
    } else {
      for (const double x : part) total += std::log1p(factor * x);
    }
  }
  return total;
}

}  // namespace

Pareto fit_pareto(std::span<const double> exceedances) {
  const auto n = static_cast<double>(exceedances.size());
  // In units of the first quartile; theta is -k / scale.
  const double unit = exceedances[static_cast<std::size_t>(std::max(n / 4 - 0.5, 0.0))];
  const auto shape_at = [&](double theta) { return sum_log1p(-theta / unit, exceedances) / n; };
  const std::size_t points = 30 + static_cast<std::size_t>(std::sqrt(n));
  std::vector<double> thetas(points);
  std::vector<double> log_weights(points);
  for (std::size_t j = 0; j < points; ++j) {
    thetas[j] = unit / exceedances.back() +
                (1 - std::sqrt(static_cast<double>(points) / (static_cast<double>(j) + 0.5))) / 3;
    const double shape = shape_at(thetas[j]);
    log_weights[j] = n * (std::log(-thetas[j] / shape) - shape - 1);
  }
  const double peak = std::ranges::max(log_weights);
  double total = 0;
  double weighted = 0;
  for (std::size_t j = 0; j < points; ++j) {
    const double weight = std::exp(log_weights[j] - peak);
    total += weight;
    weighted += weight * thetas[j];
  }
  const double theta = weighted / total;
  const double shape = shape_at(theta);
  return {shape, -shape / theta * unit};
}

bool lacks_moments(std::span<const double> sorted, double mean, double sd) {
  const std::size_t count = sorted.size();
  double farthest = 0;
  for (std::size_t i = 0; i < count / draws_for_each_farthest; ++i) {
    farthest += std::pow((sorted[i] - mean) / sd, 2) + std::pow((sorted[count - 1 - i] - mean) / sd, 2);
  }
  if (!(farthest > dominant_share * static_cast<double>(count))) return false;
  const auto length = static_cast<std::size_t>(3 * std::sqrt(static_cast<double>(count)));
  return tail_shape(length, [&](std::size_t i) { return sorted[length - i]; }) > heavy_shape ||
         tail_shape(length, [&](std::size_t i) { return sorted[count - 1 - length + i]; }) > heavy_shape;
}

}  // namespace bmi::stats
