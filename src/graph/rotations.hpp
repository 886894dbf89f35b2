#pragma once

#include "graph/expr.hpp"

namespace bmi::graph {

/// A way to bring a sparse matrix [A b] to triangular form [R c] by Givens rotations, for any values of its
/// entries. Unlike AᵀA, rotations keep their digits when rows differ vastly in size, as they do when a scale
/// nears 0, and when a column is far from 0.
///
/// Every number has a *slot* that is written once. The entries come first, then a zero, then what each
/// rotation makes: the length of its two leading entries, its cosine, its sine, and its turned pairs.
struct Rotations {
  /// Rotations that each turn `width` pairs besides the leading one. None reads what another makes. They go
  /// `lanes` at a time, `count` times, and the slots and operands of those that go together are interleaved.
  struct Run {
    std::int32_t count = 0;
    std::int32_t width = 0;
    std::int32_t lanes = 1;  ///< 1 or `full_lanes`.
  };
  static constexpr std::int32_t full_lanes = 4;
  static constexpr std::int32_t header = 3;  ///< The slots of a rotation before its pairs.

  std::size_t entries = 0;
  std::size_t slots = 0;
  std::vector<Run> runs;
  Positions operands;  ///< The slots that each rotation reads, pair by pair, with the leading pair first.

  // The rows of [R c] in the order of elimination, each from its diagonal on. The column of c is the number
  // of rows.
  Positions starts{0};
  Positions columns;
  Positions places;  ///< The slot of each entry.

  Positions residuals;  ///< The slots of what is left of b below the triangle.

  std::size_t unknowns() const { return starts.size() - 1; }
};

/// Every slot, given the entries.
Expr rotate(std::shared_ptr<const Rotations> plan, Expr entries);

/// The log of the integral of exp(-|Au + b|² / 2) over u, less (log 2π) / 2 for each unknown. `rotated` is a
/// `rotate` node. It can be differentiated once, and no more.
Expr log_gaussian_integral(Expr rotated);

/// Its gradient in the entries.
Expr gaussian_integral_slope(Expr rotated);

}  // namespace bmi::graph
