#pragma once

#include "graph/expr.hpp"

// What kind of thing a node does to its arguments.

namespace bmi::graph {

/// Each of its elements is one of its arguments', at a known position.
inline bool rearranges(Expr x) {
  return x->op == Op::broadcast || x->op == Op::reshape || x->op == Op::concat || x->op == Op::gather;
}

/// It is affine in those of its arguments that vary, with known coefficients.
inline bool is_known_combination(Expr x) {
  using math::Fn;
  const auto is_known = [&](std::size_t which) { return !x->args[which]->varies; };
  if (rearranges(x) || x->op == Op::scatter_add || x->op == Op::sum_last) return true;
  if (x->op == Op::matmul) return is_known(0) || is_known(1);
  if (x->op != Op::elementwise) return false;
  return x->fn == Fn::add || x->fn == Fn::subtract || x->fn == Fn::negate ||
         (x->fn == Fn::multiply && (is_known(0) || is_known(1))) || (x->fn == Fn::divide && is_known(1)) ||
         (x->fn == Fn::select && is_known(0));
}

}  // namespace bmi::graph
