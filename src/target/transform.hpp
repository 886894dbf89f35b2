#pragma once

#include "dist/distribution.hpp"
#include "graph/expr.hpp"

namespace bmi::target {

using graph::Expr;

/// A smooth one-to-one map from unconstrained coordinates onto the support of one latent site. Its
/// expressions may involve the values of latent sites, its own included, as the support's bounds do.
struct Transform {
  Expr coordinates;   ///< A new input.
  Expr value;         ///< In terms of `coordinates`.
  Expr log_jacobian;  ///< Terms to be summed, in terms of `coordinates`.
  Expr inverse;       ///< The coordinates, in terms of the site's value.
  Expr cholesky;      ///< The lower factor of `value`, where that is a matrix.
};

/// The transform for the input `value`, which lives on a continuous `support`.
Transform transform_for(Expr value, const dist::Support& support);

/// Each element between its bounds, which may be absent, or infinite for some elements.
Transform interval_transform(Expr value, Expr lower, Expr upper);

Transform correlation_transform(Expr value);
Transform positive_definite_transform(Expr value);

}  // namespace bmi::target
