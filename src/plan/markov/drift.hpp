#pragma once

#include "plan/markov/chains.hpp"

namespace bmi::plan {

/// A parameter with an improper prior that can go thousands of times farther out than the chains have, at no
/// loss of mass once the others make up for it; else null. That suggests an improper posterior, and does
/// not prove one.
const model::Site* find_endless_ridge(const Problem& problem, const target::Target& target,
                                      const Chains& chains);

}  // namespace bmi::plan
