#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/rng.hpp"
#include "sample/sampler.hpp"
#include "sample/start.hpp"
#include "sample/state.hpp"

namespace bmi::sample {

/// In so many dimensions, peaks are seldom spurious and chains can slip over valleys. In more, a hierarchy
/// has peaks that are no modes, and a valley cannot be told from the bend of a ridge.
inline constexpr std::size_t few_dimensions = 12;

/// A density whose modes are sought, with the means of moving over it.
struct Terrain {
  const math::LogDensity& density;
  Needs needs;

  /// A sampler of this density or of a relative, yet to be warmed up. Each has its own random streams.
  std::function<std::unique_ptr<Sampler>(const math::LogDensity&, std::span<const Point> starts)> launch;

  /// So many points, spread as widely as the prior. Some may have no density.
  std::function<std::vector<Point>(std::size_t count, Rng&)> disperse;

  /// Points that the model suggests are near a mode. Every search climbs from them all.
  std::vector<Point> leads;

  /// The coordinates that scale a hierarchy. In more than a few dimensions, climbs hold them where the first
  /// chain has them, since they lead to peaks that are far from any mass.
  std::vector<std::size_t> scales_of_layers;

  std::uint64_t seed = 1;
  int threads = 0;
  Deadline deadline;

  State state_at(Point position) const {
    const std::size_t slopes = needs == Needs::gradient ? position.size() : 0;
    return {std::move(position), Point(slopes)};
  }
};

}  // namespace bmi::sample
