#pragma once

#include "target/tails/rays.hpp"

namespace bmi::target {

/// Throws if along one of the rays a layer of a hierarchy shrinks to a point that the data allow, while the
/// priors of its parents keep infinite mass. The likelihood then tends to that of the model without the
/// layer. The target must centre nothing.
void require_no_vanishing_layer(Target& target, const Point& start, std::span<const Ray> rays);

}  // namespace bmi::target
