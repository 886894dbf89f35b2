#pragma once

#include "plan/backend.hpp"
#include "plan/reduction.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// Whether independence proposals may take over from `method`, should the posterior suit them.
bool may_leave_nuts(const Options& options, const target::Target& target, Method method);

/// Fills in `fit` by Markov chains: draws, checks, applies remedies, and says what came of it.
void run_chains(const Problem& problem, target::Target& target, const Reduction& reduction, Method method,
                Fit& fit);

}  // namespace bmi::plan
