#pragma once

#include "graph/expr.hpp"

namespace bmi::target {

/// The sum of `x` with no pass over its rows, if each is a known combination of what its group shares. The
/// coefficients of a group are added up beforehand: they are its sufficient statistics. Otherwise empty.
graph::Expr sum_by_groups(graph::Expr x);

}  // namespace bmi::target
