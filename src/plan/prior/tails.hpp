#pragma once

#include <span>

#include "plan/backend.hpp"

namespace bmi::plan {

/// Clears the means and sds that do not exist, in a model whose sites are all latent.
void clear_infinite_prior_moments(const Problem& problem, std::span<Quantity> quantities);

}  // namespace bmi::plan
