#pragma once

#include "model/lowering/context.hpp"

// For each element, how many along the last axis are smaller. NaN is neither smaller nor greater.

namespace bmi::model {

/// It compares every pair, so it still holds when other values take the place of those in `x`.
Expr count_smaller(Context& context, Expr x, Span where);

/// As constants, by sorting what is known.
Expr count_smaller_known(Expr x);

}  // namespace bmi::model
