#pragma once

#include "sample/ensemble.hpp"

namespace bmi::sample {

/// Tunes prepared chains in rounds, between which they meet to learn a metric. Rounds stay short while the
/// log density rises, then lengthen until the metric stops moving; a last one tunes the step size alone.
/// Chains that are not `fresh` have been through this before, and skip the short rounds.
WarmUpReport run_warm_up(Ensemble& chains, const WarmUp& request, bool fresh);

}  // namespace bmi::sample
