#pragma once

#include "graph/expr.hpp"

namespace bmi::target {

/// Whether the rules of composition (Boyd and Vandenberghe 2004, section 3.2) prove each element of `x` to be
/// a concave function of the inputs, so that a peak is the only one.
bool is_concave(graph::Expr x);

}  // namespace bmi::target
