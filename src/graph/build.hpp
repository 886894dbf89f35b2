#pragma once

#include "graph/ops.hpp"

// Small helpers for building and matching nodes.

namespace bmi::graph {

inline bool is_call(Expr x, math::Fn fn) { return x->op == Op::elementwise && x->fn == fn; }
inline bool is_number(Expr x, double value) { return uniform_value(x) == value; }
inline bool is_scalar(Expr x) { return x->shape.empty(); }

inline std::int32_t position(std::size_t index) { return static_cast<std::int32_t>(index); }
inline std::size_t index(std::int32_t position) { return static_cast<std::size_t>(position); }

/// at(0), at(1), ..., at(count - 1).
template <typename At>
Positions tabulate(std::size_t count, At at) {
  Positions positions(count);
  for (std::size_t i = 0; i < count; ++i) positions[i] = position(at(i));
  return positions;
}

SharedPositions share(Positions positions);

/// `gather` and `scatter_add`, without a copy of the positions.
Expr gather_shared(Expr x, const SharedPositions& positions, Shape shape);
Expr scatter_add_shared(Expr x, const SharedPositions& positions, Shape shape);

/// A gather from the `concat` node `x` that leaves out the parts it does not read; empty if none can go.
Expr gather_from_fewer_parts(Expr x, const Positions& positions, const Shape& shape);

/// The range of some values of a leaf. A NaN in `data` is missing, and might be replaced by anything.
Range range_of_values(std::span<const double> values, Op op);

/// The range of a sum of between `fewest` and `most` terms, each in `term`, however it is rounded.
Range range_of_sum(const Range& term, std::size_t fewest, std::size_t most);

Shape without_last(Shape shape, std::size_t axes = 1);
Shape joined(Shape leading, const Shape& trailing);

}  // namespace bmi::graph
