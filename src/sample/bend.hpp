#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "sample/window.hpp"

namespace bmi::sample {

/// A hyperbola that maps a *straight* coordinate, along which trajectories run, to a skewed one. The log of a
/// scale that may be near 0 has a long tail on one side and a wall on the other, so no step size suits both.
/// The slope of the map is bounded, so a tail is as heavy on one coordinate as on the other.
struct Bend {
  std::size_t coordinate = 0;
  double centre = 0;  ///< Where the straight coordinate is 0.
  double width = 1;
  double lean = 0;  ///< Between -1 and 1. Far to the left and to the right, the slopes are as 1 ± lean.
  double unit = 1;  ///< How much of the straight coordinate one width takes at the centre.

  struct Image {
    double position;
    double slope;
    double log_slope_slope;

    /// Of the log density of the straight coordinate, given that of the skewed one.
    double gradient(double skewed) const { return skewed * slope + log_slope_slope; }
  };

  Image image_of(double straight) const {
    const double u = straight / unit;
    const double radius = std::sqrt(1 + u * u);
    const double slope = 1 - lean * u / radius;
    return {centre + width * (u - lean * (radius - 1)), slope * width / unit,
            -lean / (radius * radius * radius * slope * unit)};
  }

  double straighten(double position) const {
    const double y = (position - centre) / width - lean;
    const double narrowing = 1 - lean * lean;
    return unit * (y + lean * std::sqrt(y * y + narrowing)) / narrowing;
  }
};

/// Bends that bring the most skewed coordinates of `windows` clearly closer to normals, in order of
/// coordinate. Each has a slope of 1 at the mean, so a metric for the straight coordinates roughly fits the
/// others too.
std::vector<Bend> learn_bends(std::span<const Window* const> windows);

/// Moves the position and the gradient of `state` to the straight coordinates.
void straighten(State& state, std::span<const Bend> bends);

}  // namespace bmi::sample
