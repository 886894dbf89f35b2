#pragma once

#include "graph/expr.hpp"

namespace bmi::target {

/// sum(terms), with the addends that are scalar or constant taken out of the loop over the elements. It
/// reassociates, which the simplifier never does, and may be NaN where the sum would be -inf.
graph::Expr total(graph::Expr terms);

}  // namespace bmi::target
