#pragma once

#include <variant>

#include "dist/distribution.hpp"
#include "graph/elementwise.hpp"
#include "graph/tangent.hpp"

// The expected (Fisher) information, E[(d log density)²], as a sum of weighted squares. The weights are logs,
// and the changes are those of natural coordinates such as log odds, so that neither underflows.

namespace bmi::dist {

/// The sum, over elements, of exp(log_weight) × change².
struct Square {
  graph::Operand log_weight;
  Expr change;
  std::size_t rank = 0;  ///< How many axes it has besides those of the batch.
};

/// What a law states its information in terms of.
struct Differential {
  graph::Tangents& tangents;
  Expr totals;  ///< Of the outcomes that are vectors of counts.

  Expr operator()(Expr x) const { return tangents(x); }
  bool moves(Expr x) const { return tangents.moves(x); }
};

/// A `Square` for all the members of a batch, with both arrays of one shape.
struct BatchSquare {
  Expr log_weight;
  Expr change;
  double copies = 1;  ///< The size of the batch, if its members share the term.
};

enum class NoInformation { support_moves, unknown };

/// The information in outcomes like `x` about the changes that `tangents` follows.
std::variant<std::vector<BatchSquare>, NoInformation> information(const Distribution& d, Expr x,
                                                                  graph::Tangents& tangents);

}  // namespace bmi::dist
