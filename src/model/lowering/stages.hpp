#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// Runs the statements. The sites then have no densities, and may have missing cells.
void lower_statements(Context& context);

/// Makes of those sites a posterior to fit.
void complete_posterior(Context& context);

}  // namespace bmi::model
