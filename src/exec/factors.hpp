#pragma once

#include "exec/schedule.hpp"

namespace bmi::exec {

/// Moves minus signs and constant factors off the rows, to a scalar, a sum or a difference that takes them at
/// no cost. It changes only roundings, and none on which a whole number depends. Stages come after it.
void move_factors(Schedule& plan);

}  // namespace bmi::exec
