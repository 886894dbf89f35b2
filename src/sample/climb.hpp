#pragma once

#include <functional>

#include "base/rng.hpp"
#include "sample/metric.hpp"
#include "sample/state.hpp"

namespace bmi::sample {

/// For each coordinate, about the distance over which the log density bends by 1 near `state`. It is found
/// from the gradient at a few random points, whose distances are refined from `scales`.
Point probe_scales(Evaluator& evaluate, const State& state, Point scales, Rng& rng);

using Stop = std::function<bool(const State&)>;

/// Climbs for a few dozen steps, with or without a gradient, unless told to `stop`. True if it reached a
/// peak.
bool climb_to_peak(Evaluator& evaluate, State& state, const Metric& metric, const Stop& stop);

/// Moves a start that is absurdly improbable towards the posterior, by L-BFGS, and returns the scales there.
///
/// It keeps only the steps that gain far more than the log density varies in equilibrium. So a fair start
/// stays where it is, chains stay dispersed, and none is drawn to the unbounded mode of a centred hierarchy.
Point climb(Evaluator& evaluate, State& state, Point scales, Rng& rng);

/// The same, for as long as steps gain more than `worthwhile`, or until told to `stop`.
Point climb_while(Evaluator& evaluate, State& state, Point scales, double worthwhile, Rng& rng,
                  const Stop& stop = {});

}  // namespace bmi::sample
