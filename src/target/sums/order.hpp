#pragma once

#include "graph/expr.hpp"

namespace bmi::target {

/// The elements of `term`, for a sum. Where its rows belong to large groups in no order, they are sorted by
/// group, so that the executor reads and adds to each group's parameters a vector at a time.
graph::Expr sorted_by_group(graph::Expr term);

}  // namespace bmi::target
