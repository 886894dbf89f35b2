#pragma once

#include <span>

#include "target/target.hpp"

namespace bmi::plan {

/// A parameter with a coordinate that all the `typical` points have in next to the same place, though the
/// density lets it go much farther; else null. Warm-up can leave a coordinate with far too small a scale, and
/// chains that it has joined then agree on the wrong value. The density has a gradient.
const model::Site* find_still(const target::Target& target, std::span<const target::Point> typical);

}  // namespace bmi::plan
