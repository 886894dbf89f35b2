#pragma once

#include "model/model.hpp"

namespace bmi::plan {

/// A prior that reaches values at which some statement's arguments are invalid or name no element; else null.
/// It tries draws from the priors, which must be normalised, so it sees through any expression, but can miss
/// a share of the mass under about a thousandth. It costs nothing where ranges prove every argument valid.
const model::Site* find_overreach_by_trial(const model::Model& model);

}  // namespace bmi::plan
