#pragma once

#include "sample/modes/survey.hpp"

namespace bmi::sample {

/// Whether jumps between the heaviest mode and each other one are accepted often enough to weigh them.
/// It is false for modes that are only stretches of one ridge.
bool jumps_connect(const Terrain& terrain, std::span<const Mode> modes);

/// A sampler, ready to draw, whose chains move within each mode by the kernel that was tuned there, and jump
/// between modes by Metropolis-Hastings. The estimates of mass only shape the proposals, so the chains give
/// each mode its true weight.
std::unique_ptr<Sampler> make_jumping(const Terrain& terrain, const Survey& survey, std::size_t chains);

}  // namespace bmi::sample
