#pragma once

#include "model/model.hpp"
#include "target/flat.hpp"

namespace bmi::target {

/// Throws, at the prior of the scale, if the location of a likelihood can fit some outcomes exactly and the
/// posterior has infinite mass where their scale goes to 0. The unknowns have a density at these `values`.
///
/// Near a fit to n outcomes by a design of rank r, the density is as scale^-n over a volume of scale^r.
void require_no_exact_fit(const model::Model& model, const Point& values);

}  // namespace bmi::target
