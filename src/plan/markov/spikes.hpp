#pragma once

#include <vector>

#include "sample/sampler.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// The coordinates whose priors in the `stated` model are a spike and a slab about one known centre: a
/// mixture of such parts, or one whose scale a discrete parameter chooses.
std::vector<sample::Spike> spikes_of(const model::Model& stated, const target::Target& target);

}  // namespace bmi::plan
