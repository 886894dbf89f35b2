#pragma once

#include "graph/elementwise.hpp"
#include "graph/expr.hpp"

// The operations on whole arrays. Each simplifies as it builds, so its node may be of another kind.
// Positions count elements in row-major order, whatever the shape. Arrays may be empty.

namespace bmi::graph {

// Moving elements.

/// A scalar, repeated. An array that already has `shape` is returned as it is.
Expr broadcast(Expr x, Shape shape);
Expr reshape(Expr x, Shape shape);
Expr flatten(Expr x);

/// `x` without any reshape around it.
Expr unshaped(Expr x);

/// `value` in every element.
Expr filled(Graph& graph, double value, Shape shape);

/// The elements of all the parts, as one vector.
Expr concat(std::span<const Expr> parts);

/// out[i] = x[positions[i]]. Slices, transposes and repeats along an axis are all gathers.
Expr gather(Expr x, Positions positions, Shape shape);

/// out[positions[i]] += x[i], from zeros.
Expr scatter_add(Expr x, Positions positions, Shape shape);

/// `gather` and `scatter_add` at positions that are computed. `lookup` has the shape of `positions` and is
/// NaN where one is out of range; `deposit` skips those.
Expr lookup(Expr x, Expr positions);
Expr deposit(Expr x, Expr positions, Shape shape);

/// `gather`, pushed down through elementwise ops (and to the left of a matrix product, when it takes whole
/// rows), so that the elements that it leaves out are never computed.
Expr restrict_to(Expr x, const Positions& positions, const Shape& shape);

/// The elements of `x` from `first` on.
Expr slice(Expr x, std::size_t first, Shape shape);

/// `x` repeated along new axes, which go in front of its own or behind them.
Expr repeat_before(Expr x, const Shape& leading);
Expr repeat_after(Expr x, const Shape& trailing);

// Reductions. Those ending in `_last` run along the last axis, and all but the last two remove it.

Expr sum(Expr x);
Expr sum_last(Expr x);
Expr max_last(Expr x);
Expr prod_last(Expr x);
Expr log_sum_exp_last(Expr x);
Expr cumsum_last(Expr x);
Expr softmax_last(Expr x);

// Matrices: the last two axes. Any axes before them are a batch, the same for both operands.

Expr matmul(Expr a, Expr b, bool transpose_a = false, bool transpose_b = false);
Expr transpose(Expr a);
Expr diagonal(Expr a);
Expr diagonal_matrix(Expr v);

/// Square matrices of the shape of `like`, with one value below the diagonal, one on it and zeros above.
Expr triangle(Expr like, double below, double on_diagonal);

/// The lower factor, from the lower triangle of `a`; all NaN unless that is positive definite.
Expr cholesky(Expr a);

/// l⁻¹b or l⁻ᵀb, from the lower triangle of `l`.
Expr solve_lower(Expr l, Expr b, bool transpose_l = false);

/// a⁻¹b, for any square `a`; all NaN if it is singular.
Expr solve(Expr a, Expr b);

}  // namespace bmi::graph
