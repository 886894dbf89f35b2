#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// Leaves the model with no missing cell in any site or variable. Missing outcomes are integrated out, which
/// is to drop them, unless something else needs them: then they become parameters. Throws if a cell is needed
/// and has no distribution.
void resolve_missing(Context& context);

}  // namespace bmi::model
