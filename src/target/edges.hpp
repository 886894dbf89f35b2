#pragma once

#include "model/model.hpp"

namespace bmi::target {

/// Whether a `factor` of `stated` that is still in `model` takes the log, the root or a fractional power of a
/// negative number; empty if none can. That is how a density that is written out ends at the edge of its
/// support.
graph::Expr leaves_support(const model::Model& model, const model::Model& stated);

}  // namespace bmi::target
