#pragma once

#include <optional>

#include "model/shortened.hpp"

namespace bmi::target {

/// Merges the rows of each likelihood that have the same outcome and the same arguments, whatever the
/// parameters are, into one with a weight. Empty if no likelihood has enough of those to repay the weights.
std::optional<model::Shortened> merge_equal_rows(const model::Model& model);

}  // namespace bmi::target
