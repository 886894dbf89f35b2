#pragma once

#include "plan/chains.hpp"

namespace bmi::plan {

/// Clears the means and sds that do not exist, though draws give figures for them.
///
/// For a quantity with a far outlier, it follows the density outwards and compares the rate at which that
/// falls with the rate at which the quantity grows. A tail so light that no run could meet it is overlooked.
void clear_infinite_moments(const Problem& problem, const target::Target& target, const Readout& readout,
                            Chains& chains, bool has_gradient, std::span<Quantity> quantities);

}  // namespace bmi::plan
