#pragma once

#include <span>

#include "plan/readout.hpp"
#include "sample/quadrature/tails.hpp"

namespace bmi::plan {

/// The places of some spots, as a sampler would give them.
sample::Trace trace_of(std::span<const sample::quadrature::Spot> spots, std::size_t dimension);

/// Leaves undefined each mean and sd that does not exist, because its quantity grows along one of the `tails`
/// as fast as the mass there falls. Draws are too few to show that reliably.
void clear_missing_moments(Variables kept, const Readout& readout,
                           std::span<const sample::quadrature::Tail> tails, std::size_t dimension,
                           std::span<Quantity> quantities);

}  // namespace bmi::plan
