#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// `array[indices]` on the right of a statement.
Value lower_index(const Scope& at, const syntax::Index& index, Span where);

}  // namespace bmi::model
