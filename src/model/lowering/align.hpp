#pragma once

#include <optional>
#include <span>

#include "model/lowering/context.hpp"

// Broadcasting by axes. A value's `core` axes take no part in it.

namespace bmi::model {

/// The axes on which values combine, and whether that differs between passes.
struct Layout {
  Axes axes;
  bool per_pass = false;
};

/// The layout of an elementwise combination of `values`. `names` are what the user wrote, for the message.
Layout common_layout(const Scope& at, std::span<const Value> values, std::span<const Span> names, Span where);

/// `value` on the axes of `layout` and then its own core. One that is the same throughout keeps its core
/// alone. Throws if it does not fit; `target` is the user's name for what has that layout.
Expr spread(const Scope& at, Value value, const Layout& layout, Span name, Span target);

/// The same, but always of the full shape.
Expr spread_fully(const Scope& at, const Value& value, const Layout& layout, Span name, Span target);

/// `fn` of the elements of numeric `operands`.
Value combine(const Scope& at, math::Fn fn, std::span<const Value> operands, std::span<const Span> names,
              Span where);

/// A list of per-row values, `[p, 1 - p]`, as one list for each row; likewise for the levels that a statement
/// is about. Any other value is returned as it is.
Value lists_by_row(const Scope& at, Value value);

/// A test of NaN is just true or false, so this puts the NaNs of what was `tested` back in its `result`.
Expr undefined_with(Expr result, Expr tested);

/// The layout of `value` without its core.
Layout layout_of(const Value& value);

}  // namespace bmi::model
