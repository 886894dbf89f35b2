#pragma once

#include <utility>
#include <vector>

#include "graph/traverse.hpp"
#include "model/model.hpp"

// Where a model reads its own outcomes, so that a statement's density is not that of its outcomes given the
// rest.

namespace bmi::plan {

struct Feedback {
  std::vector<graph::Expr> leaves;  ///< The data that hold the outcomes.

  /// Puts constants in place of their summaries, such as `mean(y)`.
  graph::Substitution freeze_summaries;
  const model::Site* summarising = nullptr;  ///< The first site that uses one.

  /// Pairs of terms of which one reads or observes a cell of its own row that the other observes.
  std::vector<std::pair<std::int32_t, std::int32_t>> ties;

  /// The first site that reads outcomes otherwise: a prior, a factor, or a likelihood with lags.
  const model::Site* entangled = nullptr;

  bool is_read_by(std::span<const graph::Expr> roots) const {
    return !graph::dependents(roots, leaves).empty();
  }
};

/// `term_of` numbers the members of the observed sites, for each observation.
Feedback trace_feedback(const model::Model& model, const Positions& term_of);

}  // namespace bmi::plan
