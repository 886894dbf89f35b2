#pragma once

#include <unordered_map>

#include "graph/expr.hpp"

namespace bmi::graph {

/// Forward-mode differentiation: how expressions change, to first order, as some inputs do. A result is
/// linear in the changes of the inputs, so if those are inputs too, `affine_form` gives its sparse Jacobian.
class Tangents {
 public:
  /// Each of `changes` has the shape of its input.
  Tangents(std::span<const Expr> inputs, std::span<const Expr> changes);

  /// Has the shape of `x`.
  Expr operator()(Expr x);

  /// Whether `x` depends on the inputs.
  bool moves(Expr x) const;

 private:
  Expr known(Expr x) const;
  Expr push(Expr y) const;
  Expr push_elementwise(Expr y) const;
  Expr push_solution(Expr y) const;
  Expr push_scan(Expr y) const;

  std::vector<Expr> inputs_;
  std::unordered_map<Expr, Expr> changes_;
};

}  // namespace bmi::graph
