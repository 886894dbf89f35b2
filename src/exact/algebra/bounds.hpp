#pragma once

#include "exact/algebra/kernel.hpp"
#include "exact/algebra/unknowns.hpp"

namespace bmi::exact {

/// Narrows `kernels` to where every element of `condition` holds, and says whether that cut anything off.
/// Throws `Obstacle` unless the condition comes down to bounds on single unknowns.
bool impose(Expr condition, const Unknowns& unknowns, std::span<Kernel> kernels);

/// The same for the bounds of a prior on the unknown `input`.
void bound_by_support(const dist::Distribution& prior, Expr input, const Unknowns& unknowns,
                      std::span<Kernel> kernels);

}  // namespace bmi::exact
