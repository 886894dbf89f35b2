#pragma once

#include "graph/expr.hpp"

namespace bmi::graph {

/// y = offset + Ax, where A[rows[k], columns[k]] = coefficients[k]. Entries are sorted by row and then by
/// column, with no repeats. The offset and the coefficients are free of x, and may depend on other inputs.
struct Affine {
  Expr offset;  ///< Has the shape of y.
  Expr coefficients;
  Positions rows;
  Positions columns;
};

/// `y` as an affine function of the elements of `inputs`, numbered one input after another, if it is one
/// and no step on the way needs more than `max_entries`. The inputs may be any nodes, which then stand for
/// unknowns: what they are made of is not searched.
std::optional<Affine> affine_form(Expr y, std::span<const Expr> inputs, std::size_t max_entries = 1U << 28U);

}  // namespace bmi::graph
