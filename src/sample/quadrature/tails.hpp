#pragma once

#include <vector>

#include "sample/quadrature/search.hpp"

namespace bmi::sample::quadrature {

/// Two places far out in one tail, which lie a few widths to the side of its ridge. Each height is the log of
/// the mass in one e-folding of the distance.
struct Tail {
  Spot near;
  Spot far;
  double foldings = 0;  ///< Between them.
};

/// The tails that fall no faster than a moderate power of a parameter. `log_mass` is that of the whole
/// surface.
std::vector<Tail> heavy_tails(Surface& surface, const Peak& peak, double log_mass);

}  // namespace bmi::sample::quadrature
