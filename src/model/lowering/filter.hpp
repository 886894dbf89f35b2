#pragma once

#include <optional>

#include "model/lowering/selection.hpp"

// Indices that choose the elements where a condition holds.

namespace bmi::model {

/// Whether `index` says true or false for each element of `axis`. Throws if it seems meant to and cannot, or
/// if it could be read either way.
bool is_filter(const Value& index, const Axis& axis, std::string_view array, Span where);

Selector filter(const Scope& at, const Value& condition, Span where);

/// The filter `column == key` with a key for each pass, in time that follows the rows and not rows times
/// passes. Empty for any other index.
std::optional<Selector> filter_by_group(const Scope& at, const syntax::Expr& index, const Axis& axis);

}  // namespace bmi::model
