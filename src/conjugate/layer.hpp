#pragma once

#include "base/rng.hpp"
#include "graph/expr.hpp"

namespace bmi::conjugate {

using graph::Expr;

/// The distribution of an array of parameters, whose elements or rows are independent given the others.
struct Layer {
  enum class Kind { beta, gamma, inverse_gamma, dirichlet };
  Kind kind = Kind::beta;
  Expr input;

  // Each is a scalar, or has the shape of the input.
  Expr first;   ///< A beta's a, a gamma's shape, or a Dirichlet's concentrations.
  Expr second;  ///< A beta's b, or the rate of a gamma or of an inverse gamma's reciprocal. A Dirichlet's is
                ///< 0.
};

/// Fills `values` with a draw, given the values of `first` and `second`.
void draw(const Layer& layer, std::span<const double> first, std::span<const double> second, Rng& rng,
          std::span<double> values);

}  // namespace bmi::conjugate
