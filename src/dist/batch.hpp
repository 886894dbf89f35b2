#pragma once

#include <utility>

#include "graph/build.hpp"

// Vectors and matrices that a batch may share or have one each of. Scalars need none of this.

namespace bmi::dist {

using graph::Expr;
using graph::joined;

/// The axes before the last `rank`, and those last ones.
Shape leading_axes(const Shape& shape, std::size_t rank);
Shape trailing_axes(const Shape& shape, std::size_t rank);
Shape longer(const Shape& a, const Shape& b);

/// `x` repeated along the leading axes of `shape` that it lacks. A scalar stays one.
Expr for_batch(Expr x, const Shape& shape);

/// Two arrays, of which one may be shared, ready to be combined elementwise.
std::pair<Expr, Expr> aligned(Expr a, Expr b);

/// `x`, which is a scalar or has one number a member, repeated for each element of that member's outcome.
Expr for_elements(Expr x, const Shape& event);

/// `aligned` for a number and a vector of each member.
std::pair<Expr, Expr> aligned_with_vector(Expr number, Expr vector);

/// The constant vector first, first + 1, …
Expr sequence(graph::Graph& graph, double first, std::size_t length);

/// Each member's element at its own position, counted from 1.
Expr pick(Expr vectors, Expr position);

/// The elements at the same `positions` of each member's last `rank` axes, as a vector.
Expr take(Expr x, std::size_t rank, const Positions& positions);

/// Whether a condition holds throughout the last `rank` axes.
Expr all_last(Expr condition, std::size_t rank = 1);

}  // namespace bmi::dist
