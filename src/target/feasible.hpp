#pragma once

#include "target/target.hpp"

namespace bmi::target {

/// Walks from each of these coordinates to where every inequality of the model holds, and returns the ends of
/// the walks that got there. It serves where the data leave a region too small to be hit by chance.
std::vector<Point> inside_walls(Target& target, std::span<const Point> starts);

}  // namespace bmi::target
