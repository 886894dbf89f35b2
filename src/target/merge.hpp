#pragma once

#include <optional>

#include "model/model.hpp"

namespace bmi::target {

/// A model with the same density, in which some likelihoods count each distinct row once, with a weight.
struct Merger {
  model::Model model;              ///< It lists no variables.
  std::vector<std::string> names;  ///< Of those likelihoods.
  std::size_t rows_before = 0;
  std::size_t rows_after = 0;
};

/// Merges the rows of each likelihood that have the same outcome and the same arguments, whatever the
/// parameters are. Empty if no likelihood has enough of those to repay the weights.
std::optional<Merger> merge_equal_rows(const model::Model& model);

}  // namespace bmi::target
