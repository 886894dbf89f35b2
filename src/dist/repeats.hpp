#pragma once

#include "graph/expr.hpp"

namespace bmi::dist {

/// Whether `x` is an array of a transcendental function, to be found again at each run, and long enough that
/// finding less of it repays a pass of its own.
bool is_costly(graph::Expr x);

/// The sum of `x`, if but for a known term that it subtracts, it is a costly function of scalars and of data
/// with few distinct values, such as counts. Otherwise empty. Any `weights` are known, and have its shape.
graph::Expr sum_by_distinct_values(graph::Expr x, graph::Expr weights = {});

}  // namespace bmi::dist
