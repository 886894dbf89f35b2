#pragma once

#include <span>

#include "plan/backend.hpp"
#include "predict/simulator.hpp"

namespace bmi::plan {

/// Clears the means and sds that do not exist, in a model whose sites are all latent, and drawn by
/// `simulator`.
void clear_infinite_prior_moments(const Problem& problem, const predict::Simulator& simulator,
                                  std::span<Quantity> quantities);

}  // namespace bmi::plan
