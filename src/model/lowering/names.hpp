#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// The value of a name. Throws if it has none.
Value look_up(const Scope& at, const std::string& name, Span where);

/// The top-level symbol that `name` means here; null if it is unknown or a local hides it.
Symbol* find_symbol(const Scope& at, const std::string& name);

bool is_local(const Scope& at, const std::string& name);

/// Adds a top-level name. Throws if it has been given before.
Symbol& declare(const Scope& at, const std::string& name, Span where);

/// Gives a name its value: for the scope's passes inside a loop, and otherwise at the top level.
void define(const Scope& at, const std::string& name, Value value, Span where);

/// The column of the data that a name might have been meant to bind, or null.
data::ColumnPtr column_named_like(const Context& context, const std::string& name);

}  // namespace bmi::model
