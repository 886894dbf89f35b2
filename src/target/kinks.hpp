#pragma once

#include <vector>

#include "graph/traverse.hpp"

namespace bmi::target {

/// The corners that `abs`, `min` and `max` put in a log density, outside any recurrence.
struct Kinks {
  std::vector<graph::Expr> widths;  ///< For each such node, a new scalar input.
  graph::Substitution rounded;      ///< Rounds each off over its width, and leaves it alone at a width of 0.

  /// For each node, the root mean square of the density's slope in its elements.
  std::vector<graph::Expr> slopes;
};

Kinks find_kinks(graph::Expr log_density);

}  // namespace bmi::target
