#pragma once

#include <span>
#include <vector>

#include "graph/expr.hpp"

namespace bmi::target {

/// `roots`, with the sums and maxima along many short rows, as in a softmax, taken a column at a time. The
/// executor can then fuse them with what comes before and after, and the matrix is never stored.
std::vector<graph::Expr> by_columns(std::span<const graph::Expr> roots);

}  // namespace bmi::target
