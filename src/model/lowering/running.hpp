#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// `sum(x[a..t])` or `mean(x[a..t])` for every pass of a long loop, from one running total. Empty if the call
/// is not of that form, or the loop itself gives `x`, or some of its cells are missing.
std::optional<Value> lower_running_total(const Scope& at, const syntax::Call& call);

}  // namespace bmi::model
