#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// Leaves the model with no missing cell in any site or variable. Missing outcomes are integrated out, which
/// is to drop them, unless something else needs them: then they become parameters. Throws if a cell is needed
/// and has no distribution.
void resolve_missing(Context& context);

/// Throws if `x` needs a missing cell, and says how the model could infer it.
void refuse_missing(Context& context, Expr x, Span where);

/// Whether `x` is data that lack some cell, to which this statement or an earlier one gives a distribution.
bool will_be_inferred(const Scope& at, Expr x);

}  // namespace bmi::model
