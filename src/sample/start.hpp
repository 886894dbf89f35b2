#pragma once

#include <span>

#include "math/log_density.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

enum class Needs { value, gradient };

/// Whether a chain can start from `point`: what it needs is finite there.
bool can_start(math::LogDensity& density, std::span<const double> point, Needs needs);

}  // namespace bmi::sample
