#pragma once

#include <optional>
#include <vector>

#include "sample/optimise/landscape.hpp"

namespace bmi::sample {

/// Directions that span the free coordinates, in which the Hessian is diagonal.
struct Frame {
  /// The second derivative along each is -1. Where there are no others, their outer products sum to the
  /// inverse of the information.
  std::vector<Point> falling;
  std::vector<Point> rising;  ///< Along these it is 1,
  std::vector<Point> level;   ///< and along these, which are very long, it cannot be told from 0.

  Point sharpness;        ///< For each coordinate, the root of the size of its own second derivative.
  double log_volume = 0;  ///< Of the box that the directions span.
};

/// Nothing, if the Hessian is not finite. It resolves information with a condition number of up to 1e24, as
/// when a predictor is a timestamp, by taking the Hessian again in the directions that the last one gave.
std::optional<Frame> frame_at(Landscape& landscape, const Point& x);

}  // namespace bmi::sample
