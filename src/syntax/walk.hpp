#pragma once

#include <functional>
#include <span>

#include "syntax/tree.hpp"

namespace bmi::syntax {

/// The name in `x` or `x[…]`; null for any other expression.
const std::string* target_name(const Expr& target);

/// Calls `visit` on each statement of a block, and of the blocks inside it.
void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit);

/// Calls `visit` on each expression directly inside `expr`.
void for_each_child(const Expr& expr, const std::function<void(const Expr&)>& visit);

/// The left sides of a statement.
std::span<const Expr> targets_of(const Statement& statement);

/// The right side of a definition, or of a report that has one; else null.
const Expr* value_of(const Statement& statement);

}  // namespace bmi::syntax
