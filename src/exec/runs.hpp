#pragma once

#include "base/shape.hpp"
#include "exec/simd/kernels.hpp"

namespace bmi::exec {

/// Runs of positions are worth a loop each if they are this long, on average.
inline constexpr std::size_t long_run = 8;

Pattern pattern_of(const Positions& positions);

/// For each position, the first that is past its run.
Positions run_ends(const Positions& positions, Pattern pattern);

}  // namespace bmi::exec
