#pragma once

#include <span>
#include <vector>

#include "graph/traverse.hpp"

// Work that is done a piece at a time would go through a long chain of definitions, or a recurrence, from its
// start for every piece. A few values on the way are worked out once, and each piece starts from the nearest.

namespace bmi::model {

using graph::Expr;

struct Checkpoint {
  Expr input;    ///< What stands for it.
  Expr value;    ///< In terms of the original inputs alone.
  Expr formula;  ///< The same, which may start from earlier checkpoints.
};

struct Cuts {
  std::vector<Checkpoint> checkpoints;
  graph::Substitution shortened;  ///< Makes an expression start from them.
};

/// Cuts the long chains that many tasks share, with at most `room` elements in all. Each task lists the
/// expressions that it needs.
Cuts cut_chains(std::span<const std::vector<Expr>> tasks, std::size_t room);

/// Cuts the long recurrences behind `roots` into short ones, which `excerpt_of` can then choose among. One
/// stays whole if its parts would need more than `room` elements of one another.
Cuts cut_recurrences(std::span<const Expr> roots, std::size_t room);

}  // namespace bmi::model
