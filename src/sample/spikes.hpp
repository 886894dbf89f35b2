#pragma once

#include <span>

#include "base/rng.hpp"
#include "sample/state.hpp"

namespace bmi::sample {

/// Metropolis steps that multiply a coordinate's distance from its spike by a factor of up to 10,000 either
/// way. They pass between a spike and its slab in one move, where a trajectory would seldom do so.
void hop_across(std::span<const Spike> spikes, State& state, Evaluator& evaluate, Rng& rng);

}  // namespace bmi::sample
