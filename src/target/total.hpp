#pragma once

#include <span>

#include "graph/expr.hpp"

namespace bmi::target {

/// The sum of the terms of a log density, with their guards set apart.
struct Total {
  graph::Expr smooth;  ///< The sum wherever the guards hold, and so the thing to differentiate.
  graph::Expr value;   ///< The same, but -inf wherever one fails.
};

/// Sums every element of every term. Addends that are scalar or constant leave the loops over the elements,
/// which takes reassociation: something that the simplifier never does.
Total total(graph::Graph& graph, std::span<const graph::Expr> terms);

}  // namespace bmi::target
