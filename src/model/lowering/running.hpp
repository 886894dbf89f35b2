#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// A call such as `sum(b * x[a..t])` or `max(x[a..t])` for every pass of a long loop, from one running
/// total. Empty if the call is not of that form, or some of its cells are missing.
std::optional<Value> lower_running_total(const Scope& at, const syntax::Call& call);

/// The terms of such a total are lowered with a pass for each. There, this is what one of its ranges means.
std::optional<Value> element_in_running_total(const Scope& at, Span range);

}  // namespace bmi::model
