#pragma once

#include <string>
#include <vector>

#include "bmi/compare.hpp"
#include "output/text/grid.hpp"

// The parts of a comparison's table, which its report shows too.

namespace bmi::output {

/// A sentence on the evidence and one on cross-validation, where there is something to say.
std::vector<std::string> findings_of(const Comparison& comparison);

/// Each has no rows if no model has its figures.
Grid evidence_grid(const Comparison& comparison);
Grid validation_grid(const Comparison& comparison);

/// What was left out.
std::string validation_line(const Comparison& comparison);

}  // namespace bmi::output
