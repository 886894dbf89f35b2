#pragma once

#include "model/model.hpp"
#include "target/flat.hpp"

namespace bmi::target {

/// Throws, naming them, if parameters with flat priors on the whole line can move together for ever without
/// lowering the density. That is so if the linear combinations through which it sees them are short of full
/// rank, or can all move the way that it favours, as when a predictor separates the outcomes.
/// The unknowns have a density at these `values`.
void require_flat_priors_pinned(const model::Model& model, Point values);

/// Throws if such parameters can make up for any change in another whose prior is improper, however that one
/// enters their combinations.
void require_none_absorbed(const model::Model& model, const Point& values);

}  // namespace bmi::target
