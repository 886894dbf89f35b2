#pragma once

#include "sample/sampler.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// Adds to each draw of `sampler` some Metropolis-Hastings steps in a discrete parameter that carry its
/// continuous descendants along, each keeping its quantile in its prior. A child that is tied closely to its
/// parent would otherwise hold it still. Does nothing to a target with no such descendants.
void carry_descendants(target::Target& target, sample::Sampler& sampler);

/// A discrete parameter that never moved in `traces` and has a continuous child that cannot be carried, so
/// that its stillness proves nothing; else null.
const model::Site* find_held_parent(const target::Target& target, std::span<const sample::Trace> traces);

}  // namespace bmi::plan
