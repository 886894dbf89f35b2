#pragma once

#include "exec/code.hpp"
#include "graph/expr.hpp"

// Arrays as scalar instructions, one element at a time: for those too short to repay a loop, and for
// recurrences, whose elements must be interleaved. Moving elements is only renaming, and costs nothing.

namespace bmi::exec {

/// The slot of each element of an array.
struct Elements {
  Slot first = zero_slot;
  Slot step = 1;                  ///< 0 when all are one number.
  std::span<const Slot> listed;   ///< If not empty, it replaces `first` and `step`.
  const double* known = nullptr;  ///< The values, if they are constant.

  Slot operator[](std::size_t i) const {
    return listed.empty() ? first + step * static_cast<Slot>(i) : listed[i];
  }
};

/// Appends the instructions for the first `size` elements of `node`, and returns their slots. Only an
/// elementwise node may be cut short.
std::vector<Slot> unroll(Code& code, graph::Expr node, std::size_t size, std::span<const Elements> args);

/// Appends the instructions for a `scan` in an order that works, and returns the first slot of its value.
Slot unroll_scan(Code& code, graph::Expr scan, std::span<const Elements> args);

/// The same for `fn` of each element, where a scalar argument has a step of 0.
std::vector<Slot> unroll_elementwise(Code& code, math::Fn fn, std::size_t size,
                                     std::span<const Elements> args);

}  // namespace bmi::exec
