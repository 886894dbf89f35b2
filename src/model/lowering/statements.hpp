#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

void lower_block(const Scope& at, const syntax::Block& block);
void lower_statement(Scope at, const syntax::Statement& statement);

/// `left = value`, for a value that is lowered already.
void assign(const Scope& at, const syntax::Expr& left, const Value& value);

/// Whether the condition of an `if` statement is known before the loop around it has ended.
bool can_decide(const Scope& at, const syntax::Expr& condition);

}  // namespace bmi::model
