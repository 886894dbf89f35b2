#pragma once

#include "model/model.hpp"
#include "target/flat.hpp"

namespace bmi::target {

/// Throws, naming them, if parameters with improper priors can shift for ever without changing the density,
/// taking along the layers that they locate and moving away from any bound that they have. The unknowns have
/// a density at these `values`.
void require_no_free_shift(const model::Model& model, const Point& values);

}  // namespace bmi::target
