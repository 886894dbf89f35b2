#pragma once

#include <string>
#include <vector>

#include "plan/reduction.hpp"
#include "target/target.hpp"

// What can be said of Markov chains before they run.

namespace bmi::plan {

/// The parameters that the rewrites have left.
std::vector<std::string> parameter_names(const target::Target& target);

/// The discrete parameters that are left for the chains to move.
std::vector<std::string> discrete_names(const target::Target& target);

/// Those of the reduction, and then the target's own.
std::vector<Rewrite> rewrites_of(const Reduction& reduction, const target::Target& target);

/// Sentences on what the chains will move, and how.
std::vector<std::string> outlook_of(const target::Target& target, bool may_leave_nuts);

}  // namespace bmi::plan
