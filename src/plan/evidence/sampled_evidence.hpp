#pragma once

#include "plan/markov/chains.hpp"
#include "plan/modes/modes.hpp"

namespace bmi::plan {

/// Sets the evidence of a fit whose chains have finished, and notes how it was found. If no estimator passes
/// its checks, the evidence stays undefined, and a warning says why. The chains move on, but record nothing.
void estimate_evidence(const Problem& problem, target::Target& target, Chains& chains, const ModeWatch& modes,
                       sample::Needs needs, Fit& fit);

}  // namespace bmi::plan
