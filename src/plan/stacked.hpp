#pragma once

#include <optional>

#include "plan/backend.hpp"

namespace bmi::plan {

/// The plan that `choose` gives once the model's like statements are stacked, so that every back end sees a
/// few arrays in their place. Empty if that rewrite does not apply.
std::optional<Plan> plan_stacked(const Problem& problem, Plan (*choose)(const Problem&));

}  // namespace bmi::plan
