#pragma once

#include "base/source.hpp"
#include "graph/expr.hpp"

// For each element, how many along the last axis are smaller. NaN is neither smaller nor greater.

namespace bmi::model {

/// It compares every pair, so it still holds when other values take the place of those in `x`.
graph::Expr count_smaller(graph::Expr x, Span where);

/// As constants, by sorting what is known.
graph::Expr count_smaller_known(graph::Expr x);

}  // namespace bmi::model
