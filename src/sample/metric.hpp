#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sample/bend.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

/// A direction along which the scaled posterior has a variance other than 1.
struct Axis {
  Point direction;  ///< Of unit length, and orthogonal to the other axes.
  double variance = 1;
};

/// The shape of the posterior, as a map L from round coordinates to the sampler's: its covariance is near
/// LL'. L = diag(scales) (I + Σ (√variance - 1) direction direction'), which is diagonal with no axes,
/// low-rank with a few, and stored as a dense matrix with many. Trajectories pass through any bends after L;
/// all else may ignore those.
class Metric {
 public:
  explicit Metric(Point scales, std::vector<Axis> axes = {}, std::vector<Bend> bends = {});

  /// Arithmetic operations in one `stretch` and one `pull_back`, beyond those of a diagonal metric.
  static double cost(std::size_t dimension, std::size_t axes);

  /// step = L round
  void stretch(std::span<const double> round, std::span<double> step) const;

  /// round = L' gradient. It overwrites `scratch`, which has the same size.
  void pull_back(std::span<const double> gradient, std::span<double> round, std::span<double> scratch) const;

  /// round = L⁻¹ step. The two may be one array.
  void shrink(std::span<const double> step, std::span<double> round) const;

  /// L⁻¹ (point - origin)
  Point offset(std::span<const double> point, std::span<const double> origin) const;

  /// log det L
  double log_volume() const;

  std::span<const double> scales() const { return scales_; }
  std::span<const Axis> axes() const { return axes_; }
  std::span<const Bend> bends() const { return bends_; }

 private:
  void correlate(std::span<const double> in, std::span<double> out) const;

  Point scales_;
  std::vector<Axis> axes_;
  std::vector<Bend> bends_;

  // These are padded with zeros to whole vectors, both ways.
  std::vector<double> directions_;  ///< A row for each axis.
  std::vector<double> gains_;       ///< √variance - 1, by axis.
  std::vector<double> losses_;      ///< The gains of the inverse.
  std::vector<double> dense_;  ///< The symmetric factor of L, where that is cheaper to apply than the axes.
};

/// How far apart two metrics are: about the mean of cosh(log(ratio of variances)) - 1 over directions.
double distance(const Metric& a, const Metric& b);

}  // namespace bmi::sample
