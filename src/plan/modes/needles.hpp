#pragma once

#include <vector>

#include "plan/backend.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// Whether the model has a wave or a bump in it: a sine, or a function that turns and then one that levels
/// off, as in exp(-x^2).
bool may_have_needles(const model::Model& model);

/// Points in peaks that nothing leads up to, if the model may have any: the highest of many that are spread
/// as the priors are. A narrow peak that matters is tall, so any point in it stands out.
std::vector<target::Point> leads_to_needles(const Problem& problem, target::Target& target,
                                            const target::Point& typical, bool has_gradient);

}  // namespace bmi::plan
