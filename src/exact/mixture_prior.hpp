#pragma once

#include "exact/blocks/block.hpp"

namespace bmi::exact {

/// Whether `site` is a prior that mixes distributions of one number.
bool has_mixture_prior(const model::Site& site);

/// The posterior of each element of such a site, given `kernels`, which hold everything but its prior.
/// Throws `Mismatch` unless each part is conjugate.
std::vector<LawPointer> updated_mixtures(const model::Site& site, const Unknowns& unknowns,
                                         const std::vector<Kernel>& kernels);

}  // namespace bmi::exact
