#pragma once

#include "graph/expr.hpp"

// What the way that matrices are made proves of them, whatever their inputs.

namespace bmi::graph {

/// They are square, with zeros above the diagonal unless they are NaN.
bool is_lower_triangular(Expr x);

bool is_identity_matrix(Expr x);

/// `x` is the product of a matrix and its own transpose, in either order.
bool is_gram(Expr x);

/// `x` is square. The parts of it that do not vary are judged by the values that `evaluate` gives.
bool is_symmetric_by_form(Expr x, Values (*evaluate)(Expr));

}  // namespace bmi::graph
