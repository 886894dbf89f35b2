#pragma once

#include "sample/optimise/landscape.hpp"
#include "sample/optimise/summit.hpp"

namespace bmi::sample {

/// `polish` for an objective with kinks: it rounds them off, and follows the maximum as they sharpen again.
Summit polish_kinked(Landscape& landscape, const Point& start, const Deadline& deadline);

}  // namespace bmi::sample
