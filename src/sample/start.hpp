#pragma once

#include <optional>
#include <span>

#include "base/rng.hpp"
#include "math/log_density.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

enum class Needs { value, gradient };

/// Whether a chain can start from `point`: what it needs is finite there.
bool can_start(math::LogDensity& density, std::span<const double> point, Needs needs);

/// A random point that a chain can start from: within 2 of `centre` in each coordinate if it can be, and
/// otherwise at ever smaller and larger distances. Nothing, if a few thousand tries fail.
std::optional<Point> find_start(math::LogDensity& density, std::span<const double> centre, Needs needs,
                                Rng& rng);

}  // namespace bmi::sample
