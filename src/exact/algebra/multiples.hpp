#pragma once

#include "graph/expr.hpp"

namespace bmi::exact {

/// If `node` is the Cholesky factor of a scalar multiple of a matrix, or applies such a factor or its
/// inverse, the same value with the scalar outside; otherwise empty. So a covariance v × K has the terms of a
/// variance v.
graph::Expr with_multiple_outside(graph::Expr node);

}  // namespace bmi::exact
