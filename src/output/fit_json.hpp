#pragma once

#include "bmi/fit.hpp"
#include "output/json_writer.hpp"

namespace bmi::output::json {

/// The fields of a fit, left open for those of a result that holds one.
Object fit_object(const Fit& fit);

}  // namespace bmi::output::json
