#pragma once

#include <limits>

#include "graph/expr.hpp"

// Data that any finite values may later replace, so that nothing may be proven from those that are there.

namespace bmi::graph {

inline constexpr Range any_finite{std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max()};

/// Such a copy of a data leaf.
inline Expr provisional(Expr leaf) {
  return leaf->graph->intern(
      {.op = Op::data, .shape = leaf->shape, .range = any_finite, .values = leaf->values});
}

inline bool is_provisional(Expr leaf) {
  return leaf->range.lower == any_finite.lower && leaf->range.upper == any_finite.upper;
}

}  // namespace bmi::graph
