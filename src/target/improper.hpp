#pragma once

#include "target/target.hpp"

// Proofs that a posterior has infinite mass. Each throws at a prior, or else proves nothing.

namespace bmi::target {

/// Follows the parameters with improper priors outwards from `start`, any place with a density: one at a
/// time, in pairs along straight or curved ridges, and in any linear combination that the density does not
/// resist.
void require_proper_tails(Target& target, const Point& start, bool has_gradient);

/// Looks for the tails that rewrites and centring hide: where a likelihood's noise or a hierarchy's layer
/// shrinks to nothing, and where a layer's parents grow together. `model` is as it was stated.
void require_proper_limits(const model::Model& model);

}  // namespace bmi::target
