#pragma once

#include <vector>

#include "plan/backend.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// Points to look for modes from, as `target::disperse` gives them. A parameter whose prior went into a sum
/// over discrete ones is drawn from the prior that `stated` gives it, with their values new at each point.
std::vector<target::Point> disperse(const model::Model& stated, target::Target& target,
                                    const target::Point& typical, std::size_t count, Rng& rng);

}  // namespace bmi::plan
