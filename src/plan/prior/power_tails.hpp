#pragma once

#include <span>

#include "plan/backend.hpp"
#include "predict/simulator.hpp"

namespace bmi::plan {

/// Clears the means and sds of whatever grows in proportion to an element whose own distribution has none,
/// for some draw of its parents. `simulator` draws every site.
void clear_moments_of_power_tails(const Problem& problem, const predict::Simulator& simulator,
                                  std::span<Quantity> quantities);

}  // namespace bmi::plan
