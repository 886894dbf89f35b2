#pragma once

#include "graph/expr.hpp"

namespace bmi::graph {

/// Reverse-mode differentiation: for each input, the gradient in it of sum(adjoint * y) with `adjoint` held
/// fixed. The results are ordinary expressions, so they can be differentiated again.
std::vector<Expr> vector_jacobian(Expr y, Expr adjoint, std::span<const Expr> inputs);

/// The gradient of sum(y) in each input.
std::vector<Expr> gradient(Expr y, std::span<const Expr> inputs);

/// The same, but `otherwise` in each input that is a whole number.
std::vector<Expr> gradient_where_continuous(Expr y, std::span<const Expr> inputs, double otherwise);

}  // namespace bmi::graph
