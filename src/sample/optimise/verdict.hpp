#pragma once

#include "sample/optimise/frame.hpp"
#include "sample/optimise/summit.hpp"

namespace bmi::sample {

/// What kind of place `state` is, given that no step improves on it. Newton's step from there is `remaining`
/// standard errors long.
Summit judge(Landscape& landscape, const State& state, Frame frame, double remaining);

/// Why a search could not go on from `state`.
Summit explain_stall(Landscape& landscape, const State& state, bool is_too_sharp);

}  // namespace bmi::sample
