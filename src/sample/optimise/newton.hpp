#pragma once

#include "sample/optimise/landscape.hpp"
#include "sample/optimise/summit.hpp"

namespace bmi::sample {

/// Finishes an ascent by Newton's method, pinning and freeing coordinates as it goes. Every test is in
/// standard errors or in log density, so none depends on the parameters' units.
Summit polish(Landscape& landscape, const Point& start, const Deadline& deadline);

/// About how many arithmetic operations each of its steps takes.
double newton_step_cost(Landscape& landscape);

}  // namespace bmi::sample
