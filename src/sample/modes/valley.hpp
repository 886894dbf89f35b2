#pragma once

#include <memory>

#include "sample/state.hpp"

namespace bmi::sample {

/// A dip of less than this in log density is no valley.
inline constexpr double shallow = 0.5;

/// Whether the density dips below both ends somewhere on the line between them, by a few probes.
bool has_valley(Evaluator& evaluate, const State& from, const State& to);

/// `density` with a wall across the floor of the valley between `peak` and `beyond`, and another as far off
/// on the other side of the peak. The walls are square to the line between the two, in units of `scales`.
std::unique_ptr<math::LogDensity> fence_in(const math::LogDensity& density, const State& peak,
                                           const Point& beyond, const Point& scales);

}  // namespace bmi::sample
