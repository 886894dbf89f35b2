#pragma once

#include <span>

#include "sample/evidence/estimate.hpp"
#include "sample/modes/mode.hpp"

namespace bmi::sample {

/// The mass of the density that `sampler` is drawing from, by a bridge between further draws and those of a
/// mixture of normals. That is fitted to `earlier` draws, with a component for each of `modes`, or one if
/// there are none. Mass that the chains do not reach is missed, and the error does not show it.
MassEstimate bridge_sample(const math::LogDensity& density, Sampler& sampler, std::span<const Trace> earlier,
                           std::span<const Mode> modes, const Settings& settings, const Deadline& deadline);

}  // namespace bmi::sample
