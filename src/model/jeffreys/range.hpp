#pragma once

#include <optional>

#include "model/model.hpp"

namespace bmi::model {

/// The values of a parameter that keep every argument of the likelihoods in its domain.
struct ImpliedRange {
  Expr lower;  ///< Constants, infinite where there is no bound.
  Expr upper;
  std::optional<Span> unsettled;  ///< A likelihood whose demands could not be turned into constant bounds.
};

ImpliedRange implied_range(const Model& model, Expr parameter);

/// Whether the likelihoods use `parameter` only as whole vectors of probabilities of categories, and use them
/// all.
bool is_used_as_simplex(const Model& model, Expr parameter);

/// The values of `x`, which does not vary, as a constant: a scalar if they are all the same.
Expr as_constant(Expr x);

}  // namespace bmi::model
