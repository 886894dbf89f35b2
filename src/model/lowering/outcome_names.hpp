#pragma once

#include "model/lowering/context.hpp"
#include "model/outcome.hpp"

namespace bmi::model {

/// Names the elements of an observed site after the cells that they come from, or else by their places in it.
OutcomeNames name_outcomes(const Context& context, const Site& site);

}  // namespace bmi::model
