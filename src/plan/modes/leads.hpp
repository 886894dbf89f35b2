#pragma once

#include <cstdint>
#include <vector>

#include "target/target.hpp"

namespace bmi::plan {

/// Points where a narrow mode may be, which dispersed starts would seldom climb to: those near `typical` that
/// best suit one component of a mixture, or one row of a statement with heavy tails. There are none where a
/// parameter has many rows, since one of them has no such power.
std::vector<target::Point> leads_to_modes(target::Target& target, const target::Point& typical,
                                          std::uint64_t seed);

}  // namespace bmi::plan
