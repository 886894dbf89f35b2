#include "exact/algebra/multiples.hpp"

#include "graph/ops.hpp"

namespace bmi::exact {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

/// scalar × matrix. The scalar is empty if there is none.
struct Multiple {
  Expr scalar;
  Expr matrix;
};

Expr as_scalar(Expr x) {
  if (x->op == Op::broadcast) return x->args[0];
  return x->size == 1 ? reshape(x, {}) : Expr();
}

Multiple as_multiple(Expr x) {
  if (x->op == Op::cholesky && x->varies) {
    const auto [scalar, matrix] = as_multiple(x->args[0]);
    return scalar ? Multiple{sqrt(scalar), cholesky(matrix)} : Multiple{{}, x};
  }
  Multiple result{{}, x};
  while (x->varies && x->op == Op::elementwise && (x->fn == Fn::multiply || x->fn == Fn::divide)) {
    const bool scalar_first = x->fn == Fn::multiply && x->args[0]->shape != x->shape;
    Expr scalar = as_scalar(x->args[scalar_first ? 0 : 1]);
    const Expr rest = x->args[scalar_first ? 1 : 0];
    if (!scalar || rest->shape != x->shape) break;
    if (x->fn == Fn::divide) scalar = 1 / scalar;
    result = {result.scalar ? result.scalar * scalar : scalar, rest};
    x = rest;
  }
  return result;
}

}  // namespace

Expr with_multiple_outside(Expr node) {
  if (node->op != Op::cholesky && node->op != Op::solve_lower && node->op != Op::matmul) return {};
  const auto [scalar, matrix] = as_multiple(node->op == Op::cholesky ? node : node->args[0]);
  if (!scalar) return {};
  if (node->op == Op::cholesky) return matrix * scalar;
  const Expr operand = node->args[1];
  if (node->op == Op::solve_lower) return solve_lower(matrix, operand, node->transpose_left) / scalar;
  return matmul(matrix, operand, node->transpose_left, node->transpose_right) * scalar;
}

}  // namespace bmi::exact
