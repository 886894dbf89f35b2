#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// A call of the user's function, a built-in one or a distribution.
Value lower_call(const Scope& at, const syntax::Call& call, Span where);

/// An `fn` statement.
void define_function(const Scope& at, const syntax::FunctionDefinition& definition);

}  // namespace bmi::model
