#pragma once

#include <span>
#include <vector>

#include "graph/expr.hpp"

namespace bmi::target {

/// `roots`, with the work on many short rows or small matrices, as in a softmax or a correlated hierarchy,
/// done a column at a time. The executor can then fuse it into passes over vectors, and the matrices are
/// never stored.
std::vector<graph::Expr> by_columns(std::span<const graph::Expr> roots);

}  // namespace bmi::target
