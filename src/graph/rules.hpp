#pragma once

#include "graph/expr.hpp"

// What the graph knows of each elementwise function. A function without both rules does not compile.

namespace bmi::graph {

/// The range of `fn` over operands in these ranges.
Range range_of(math::Fn fn, std::span<const Range> operands);

/// `adjoint` times the partial derivative of the elementwise node `y` in its operand `which`, element by
/// element; empty where that is 0 throughout. `adjoint` has the shape of `y`.
Expr pull_back(Expr y, std::size_t which, Expr adjoint);

}  // namespace bmi::graph
