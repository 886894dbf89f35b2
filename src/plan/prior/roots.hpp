#pragma once

#include <span>
#include <vector>

#include "plan/backend.hpp"

namespace bmi::plan {

/// Whether a site is continuous, and has no parents.
bool is_root(model::Site site);

/// `site`, with the density that a model lowered only to be simulated lacks.
model::Site with_density(model::Site site);

/// Fills in the quantities that depend on one root alone, and have a closed form. Returns whether each
/// quantity still has figures to come from draws.
std::vector<bool> solve_roots(const Problem& problem, std::span<Quantity> quantities);

}  // namespace bmi::plan
