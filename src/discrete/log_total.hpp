#pragma once

#include "discrete/factor_graph.hpp"

namespace bmi::discrete {

/// The log of the sum over every value of the variables.
Expr log_total(const Sum& sum);

}  // namespace bmi::discrete
