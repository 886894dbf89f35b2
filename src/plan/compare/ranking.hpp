#pragma once

#include <span>

#include "bmi/compare.hpp"

namespace bmi::plan {

/// Fills in the figures that relate the models to one another, from each one's own. `prior_odds` may be
/// empty.
void rank_models(Comparison& comparison, std::span<const double> prior_odds);

}  // namespace bmi::plan
