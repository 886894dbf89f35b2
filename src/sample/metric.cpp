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
using stats::Lanes;
using stats::lanes_at;
using stats::total;

/// Rows go this many at a time, which keeps as many sums under way.
constexpr std::size_t band = 4;

std::size_t padded(std::size_t count) { return (count + band - 1) / band * band; }

/// A vector as whole lanes, of which the last is filled up with zeros.
struct Padded {
  [[gnu::always_inline]] explicit Padded(std::span<const double> values)
      : data(values.data()), whole(values.size() / lane_count * lane_count), width(padded(values.size())) {
    const std::size_t rest = values.size() - whole;
    const double* end = data + whole;
    last = Lanes{rest > 0 ? end[0] : 0, rest > 1 ? end[1] : 0, rest > 2 ? end[2] : 0, 0};
  }

  /// Its products with one band of padded rows.
  [[gnu::always_inline]] std::array<double, band> times(const double* rows) const {
    Lanes sums[band] = {};
    const auto add = [&](std::size_t i, const Lanes& x) __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < band; ++k) sums[k] += x * lanes_at(rows + k * width + i);
    };
    for (std::size_t i = 0; i < whole; i += lane_count) add(i, lanes_at(data + i));
    if (whole < width) add(whole, last);
    return {total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])};
  }

  const double* data;
  std::size_t whole;
  std::size_t width;
  Lanes last;
};

BMI_WIDE void multiply(std::span<const double> rows, std::span<const double> in, std::span<double> out) {
  const Padded x(in);
  for (std::size_t i = 0; i < out.size(); i += band) {
    const auto products = x.times(&rows[i * x.width]);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < band; ++k) {
      if (i + k < out.size()) out[i + k] = products[k];
    }
  }
}

/// out = in + Σ gain direction direction' in
BMI_WIDE void amplify(std::span<const double> directions, std::span<const double> gains,
                      std::span<const double> in, std::span<double> out) {
  const Padded x(in);
  Lanes last = x.last;
  const double* so_far = in.data();
  for (std::size_t k = 0; k < gains.size(); k += band, so_far = out.data()) {
    const double* rows = &directions[k * x.width];
    const auto products = x.times(rows);
    const double p = gains[k] * products[0];
    const double q = gains[k + 1] * products[1];
    const double r = gains[k + 2] * products[2];
    const double s = gains[k + 3] * products[3];
    const auto add = [&](std::size_t i, const Lanes& from, Lanes& to) __attribute__((always_inline)) {
      to = from + ((p * lanes_at(rows + i) + q * lanes_at(rows + x.width + i)) +
                   (r * lanes_at(rows + 2 * x.width + i) + s * lanes_at(rows + 3 * x.width + i)));
    };
    for (std::size_t i = 0; i < x.whole; i += lane_count) add(i, lanes_at(so_far + i), lanes_at(&out[i]));
    if (x.whole < x.width) add(x.whole, last, last);
  }
  for (std::size_t i = x.whole; i < out.size(); ++i) out[i] = last[i - x.whole];
}

BMI_WIDE void scale(std::span<const double> scales, std::span<const double> in, std::span<double> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = scales[i] * in[i];
}

}  // namespace

Metric::Metric(Point scales, std::vector<Axis> axes, std::vector<Bend> bends)
    : scales_(std::move(scales)), axes_(std::move(axes)), bends_(std::move(bends)) {
  const std::size_t size = scales_.size();
  const std::size_t width = padded(size);
  directions_.resize(padded(axes_.size()) * width);
  gains_.resize(padded(axes_.size()));
  losses_.resize(gains_.size());
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    std::ranges::copy(axes_[k].direction, &directions_[k * width]);
    gains_[k] = std::sqrt(axes_[k].variance) - 1;
    losses_[k] = 1 / std::sqrt(axes_[k].variance) - 1;
  }
  if (axes_.empty() || 2 * gains_.size() < size) return;
  dense_.resize(width * width);
  Point unit(size);
  for (std::size_t i = 0; i < size; ++i) {
    unit[i] = 1;
    amplify(directions_, gains_, unit, std::span(dense_).subspan(i * width, size));
    unit[i] = 0;
  }
}

double Metric::cost(std::size_t dimension, std::size_t axes) {
  return 4.0 * static_cast<double>(dimension * std::min(dimension, 2 * axes));
}

void Metric::correlate(std::span<const double> in, std::span<double> out) const {
  if (dense_.empty()) {
    amplify(directions_, gains_, in, out);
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
  for (std::size_t i = 0; i < step.size(); ++i) round[i] = step[i] / scales_[i];
  if (!axes_.empty()) amplify(directions_, losses_, Point(round.begin(), round.end()), round);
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
