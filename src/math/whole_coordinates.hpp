#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace bmi::math {

/// The coordinates of a `LogDensity` that are whole numbers, in which it has no gradient.
struct WholeCoordinates {
  struct Coordinate {
    std::size_t place = 0;  ///< Among all the coordinates.
    double lower = 0;       ///< Included, or infinite.
    double upper = 0;
  };
  std::vector<Coordinate> list;  ///< In order of place.

  /// Each lists, by position in `list`, coordinates that are independent of one another given all the rest.
  std::vector<std::vector<std::size_t>> groups;

  /// For each of `list`, the log density at a point, less terms that are free of that coordinate. The result
  /// is valid until the next call, and each thread works on a copy of the function.
  std::function<std::span<const double>(std::span<const double>)> log_conditionals;
};

}  // namespace bmi::math
