#pragma once

#include "exact/solve.hpp"

namespace bmi::discrete {

/// The exact posterior of a model whose parameters are all discrete and finite, and not too entangled to sum.
/// Throws if no values of them make the data possible.
std::variant<std::unique_ptr<const exact::Posterior>, exact::Declined> enumerate(const model::Model& model);

}  // namespace bmi::discrete
