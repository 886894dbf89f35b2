#pragma once

#include <cstdint>
#include <vector>

#include "target/target.hpp"

namespace bmi::plan {

/// Points where a narrow mode may be, which dispersed starts would seldom climb to: those near `typical` that
/// best suit one component of a mixture, or one outcome of a likelihood with heavy tails. There are none for
/// a site with many rows, where one row has no such power.
std::vector<target::Point> leads_to_modes(target::Target& target, const target::Point& typical,
                                          std::uint64_t seed);

}  // namespace bmi::plan
