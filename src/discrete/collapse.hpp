#pragma once

#include "discrete/factor_graph.hpp"

namespace bmi::discrete {

/// A model with some of its discrete parameters summed out.
struct Collapse {
  /// The density of the other parameters. It lists no variables, since those may need what was removed.
  model::Model model;

  /// `Weights` of this draw what was removed, given the other parameters.
  Sum sum;

  std::vector<std::string> names;  ///< Of the parameters that were removed.
};

/// Sums out as many of the model's finite parameters as are cheaper to sum than to sample, if any are.
std::optional<Collapse> collapse(const model::Model& model);

}  // namespace bmi::discrete
