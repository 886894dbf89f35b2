#pragma once

#include <optional>

#include "model/model.hpp"

namespace bmi::discrete {

using graph::Expr;

inline bool is_discrete(const model::Site& site) {
  return site.role == model::Site::Role::latent && site.value->range.whole;
}

/// For each element of `value`, its own `bound` where that is known, and else `otherwise`.
Values bounds(Expr value, Expr bound, double otherwise);

/// Discrete parameters with finitely many values. Each element is a *variable*, whose *states* are its values
/// counted from 0.
struct Finite {
  std::vector<Expr> inputs;
  std::vector<double> lowest;  ///< By variable.
  Positions states;            ///< By variable: how many.

  /// Adds the elements of a discrete site, unless one has too many values to list.
  bool add(const model::Site& site);
};

}  // namespace bmi::discrete
