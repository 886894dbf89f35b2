#pragma once

#include <optional>

#include "graph/expr.hpp"

namespace bmi::conjugate {

using graph::Expr;

/// What multiplies log(x), log(1 - x), x and 1 / x in a log density. Each has the shape of x, and may depend
/// on other unknowns. One that does not is a constant, whose range is exact.
struct Weights {
  Expr log;
  Expr log_complement;
  Expr itself;
  Expr reciprocal;
};

/// Empty unless the sum of all the `densities` is such terms and others that are free of `x`, which is
/// positive.
std::optional<Weights> weights_of(Expr x, std::span<const Expr> densities);

}  // namespace bmi::conjugate
