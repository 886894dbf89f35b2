#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "model/model.hpp"
#include "syntax/tree.hpp"

namespace bmi::plan {

/// A model's likelihood, cut into terms for cross-validation. Each is the log density of some observations,
/// given the unknowns and every observation that it is not tied to.
struct Terms {
  std::size_t count = 0;
  Positions term_of;  ///< For each observation.

  /// Pairs that can be left out only together, since one reads what the other observes.
  std::vector<std::pair<std::int32_t, std::int32_t>> ties;

  /// Some terms, which are in ascending order, as a vector.
  std::function<graph::Expr(const Positions& terms)> log_density;

  /// The model that knows nothing of some terms.
  std::function<model::Model(const Positions& terms)> without;

  /// Each is conditional on the others, so the sum of several is not their joint density.
  bool is_conditional = false;

  /// Terms that may rule out values of the unknowns which the other data allow. The posterior then has no
  /// draws there, and importance sampling fails with no sign of it.
  Positions suspects;

  std::string obstacle;  ///< Why there are no such terms; empty if there are.
  std::vector<std::string> notes;
};

/// The model must outlive the result.
Terms terms_of(const model::Model& model, const syntax::Program& program);

}  // namespace bmi::plan
