#pragma once

#include "target/target.hpp"

namespace bmi::target {

/// Throws, at its prior, if the posterior has infinite mass in the tail of some one parameter.
///
/// It follows each coordinate with an improper prior outwards from `point`, a random place with a density.
/// If that line's integral diverges, then so does the whole, by Fubini's theorem. Ridges that run across
/// coordinates are left to `require_no_ridge`.
void require_proper_tails(const Target& target, Point point, bool has_gradient);

}  // namespace bmi::target
