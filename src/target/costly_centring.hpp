#pragma once

#include <span>
#include <vector>

#include "target/target.hpp"

// Centring a long vector, such as a Gaussian process, takes a second factorisation that nearly triples the
// cost of a gradient. Where the data say much more than the prior, it does not repay that.

namespace bmi::target {

bool has_costly_centring(const Target& target);

/// The sites whose centring is costly, and gains little at any of the `typical` coordinates. The target's
/// settings must have been learnt.
std::vector<const model::Site*> find_needless_centring(Target& target, std::span<const Point> typical);

}  // namespace bmi::target
