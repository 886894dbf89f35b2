#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

Value lower(const Scope& at, const syntax::Expr& expr);

/// `lower`, where the result must be numbers.
Value lower_numeric(const Scope& at, const syntax::Expr& expr);

}  // namespace bmi::model
