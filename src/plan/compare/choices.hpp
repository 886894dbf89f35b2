#pragma once

#include <optional>

#include "model/model.hpp"
#include "syntax/tree.hpp"

namespace bmi::plan {

/// The first index or `if` statement that depends on an outcome, other than a filter such as `[y > 0]`. Those
/// are settled before the graph is made, and leave no trace in it.
std::optional<Span> find_choice_by_outcome(const model::Model& model, const syntax::Program& program);

}  // namespace bmi::plan
