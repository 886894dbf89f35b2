#pragma once

#include <optional>

#include "base/rng.hpp"
#include "graph/expr.hpp"

// A density of one number, whose scale is unknown, at even steps of a coordinate that is the log of the
// distance from each bound. Its tails are then exponential, and the trapezoid rule converges geometrically.

namespace bmi::dist {

struct Bounds {
  double lower = -graph::infinity;
  double upper = graph::infinity;
};

struct Profile {
  std::vector<double> log_masses;  ///< One for each element.
  std::vector<double> heights;     ///< A row for each element, with a greatest value of 1.
};

/// Of exp(log_kernel), for each element of the input `x`. Nothing if a mass is infinite, if the rule does not
/// settle, or if it would take too long.
std::optional<Profile> profile_of(graph::Expr log_kernel, graph::Expr x, graph::Expr lower,
                                  graph::Expr upper);

/// From one row of heights, whose logs are interpolated by cubics.
double draw_from_profile(Rng& rng, std::span<const double> heights, Bounds bounds);

}  // namespace bmi::dist
