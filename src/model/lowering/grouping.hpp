#pragma once

#include <optional>

#include "model/lowering/context.hpp"

namespace bmi::model {

/// In a statement about levels, a per-row `value` as one for each level of one of `axes`, or for each
/// combination of them. Empty if it is not per row; throws if it differs within a level.
std::optional<Value> per_level(const Scope& at, const Value& value, const Axes& axes, Span name);

}  // namespace bmi::model
