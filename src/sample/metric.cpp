#include "sample/metric.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/rng.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

using stats::add_scaled;
using stats::dot;
using stats::lane_count;
using stats::lanes_at;

BMI_WIDE void multiply(std::span<const double> matrix, std::span<const double> in, std::span<double> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = dot(&matrix[i * in.size()], in.data(), in.size());
}

/// out = in + Σ gain direction direction' in
BMI_WIDE void amplify(std::span<const Axis> axes, std::span<const double> gains, std::span<const double> in,
                      std::span<double> out) {
  std::copy(in.begin(), in.end(), out.begin());
  // Four axes at a time, so that `out` is read and written a quarter as often.
  std::size_t k = 0;
  for (; k + 4 <= axes.size(); k += 4) {
    std::array<const double*, 4> directions;
    std::array<double, 4> shares;
    for (std::size_t j = 0; j < 4; ++j) {
      directions[j] = axes[k + j].direction.data();
      shares[j] = gains[k + j] * dot(axes[k + j].direction, in);
    }
    const auto [a, b, c, d] = directions;
    const auto [p, q, r, s] = shares;
    std::size_t i = 0;
    for (; i + lane_count <= out.size(); i += lane_count) {
      lanes_at(&out[i]) = lanes_at(&out[i]) + p * lanes_at(a + i) + q * lanes_at(b + i) +
                          r * lanes_at(c + i) + s * lanes_at(d + i);
    }
    for (; i < out.size(); ++i) out[i] = out[i] + p * a[i] + q * b[i] + r * c[i] + s * d[i];
  }
  for (; k < axes.size(); ++k) add_scaled(out, gains[k] * dot(axes[k].direction, in), axes[k].direction);
}

BMI_WIDE void scale(std::span<const double> scales, std::span<const double> in, std::span<double> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = scales[i] * in[i];
}

}  // namespace

Metric::Metric(Point scales, std::vector<Axis> axes) : scales_(std::move(scales)), axes_(std::move(axes)) {
  for (const Axis& axis : axes_) gains_.push_back(std::sqrt(axis.variance) - 1);
  const std::size_t size = scales_.size();
  if (2 * axes_.size() < size) return;
  dense_.resize(size * size);
  Point unit(size);
  for (std::size_t i = 0; i < size; ++i) {
    unit[i] = 1;
    amplify(axes_, gains_, unit, std::span(dense_).subspan(i * size, size));
    unit[i] = 0;
  }
}

double Metric::cost(std::size_t dimension, std::size_t axes) {
  return 4.0 * static_cast<double>(dimension * std::min(dimension, 2 * axes));
}

void Metric::correlate(std::span<const double> in, std::span<double> out) const {
  if (dense_.empty()) {
    amplify(axes_, gains_, in, out);
  } else {
    multiply(dense_, in, out);
  }
}

void Metric::stretch(std::span<const double> round, std::span<double> step) const {
  if (!axes_.empty()) correlate(round, step);
  scale(scales_, axes_.empty() ? round : step, step);
}

void Metric::pull_back(std::span<const double> gradient, std::span<double> round,
                       std::span<double> scratch) const {
  scale(scales_, gradient, axes_.empty() ? round : scratch);
  if (!axes_.empty()) correlate(scratch, round);
}

void Metric::shrink(std::span<const double> step, std::span<double> round) const {
  Point scaled(step.size());
  for (std::size_t i = 0; i < step.size(); ++i) scaled[i] = step[i] / scales_[i];
  std::vector<double> gains;
  for (const Axis& axis : axes_) gains.push_back(1 / std::sqrt(axis.variance) - 1);
  amplify(axes_, gains, scaled, round);
}

Point Metric::offset(std::span<const double> point, std::span<const double> origin) const {
  Point round(point.begin(), point.end());
  add_scaled(round, -1, origin);
  shrink(round, round);
  return round;
}

double Metric::log_volume() const {
  double result = 0;
  for (const double scale : scales_) result += std::log(scale);
  for (const Axis& axis : axes_) result += std::log(axis.variance) / 2;
  return result;
}

// Hutchinson's estimate of the traces of A⁻¹B and B⁻¹A, from fixed probes.
double distance(const Metric& a, const Metric& b) {
  constexpr int probes = 8;
  Rng rng(0, "metric probes");
  const std::size_t size = a.scales().size();
  Point probe(size);
  Point step(size);
  Point image(size);
  const auto squared_image = [&](const Metric& from, const Metric& to) {
    from.stretch(probe, step);
    to.shrink(step, image);
    return dot(image, image);
  };
  double total = 0;
  for (int i = 0; i < probes; ++i) {
    for (double& sign : probe) sign = rng.uniform() < 0.5 ? -1 : 1;
    total += squared_image(a, b) + squared_image(b, a);
  }
  return total / (2.0 * probes * static_cast<double>(size)) - 1;
}

}  // namespace bmi::sample
