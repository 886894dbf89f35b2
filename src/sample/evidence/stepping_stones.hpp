#pragma once

#include "sample/evidence/estimate.hpp"
#include "sample/modes/ladder.hpp"

namespace bmi::sample {

/// The mass of the target of an ascent, as the product of the ratios between neighbouring rungs (Xie, Lewis,
/// Fan, Kuo and Chen 2011), each by a bridge. There is a ladder for each start.
MassEstimate climb_stepping_stones(const Ascent& ascent, std::span<const Point> starts);

}  // namespace bmi::sample
