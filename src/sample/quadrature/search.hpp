#pragma once

#include <functional>
#include <vector>

#include "sample/quadrature/surface.hpp"

namespace bmi::sample::quadrature {

/// A local maximum, with the axes of a normal that resembles it.
struct Peak {
  Spot top;
  Place widths{1, 1};  ///< Of the first coordinate's profile, and of the second at a fixed first.
  double shear = 0;    ///< How far the ridge moves in the second coordinate for each unit of the first.

  /// To and from coordinates in which that normal is standard.
  Place standardised(const Place& place) const;
  Place place_at(const Place& standard) const;

  double log_volume() const;
};

struct Findings {
  std::vector<Peak> peaks;  ///< The tallest first, without those far below it.
  std::vector<Spot> seen;   ///< Every scattered point that has a density, and the end of every climb.
};

/// So many places, of the kind that the priors give when their parents are at `typical`.
using Scatter = std::function<std::vector<Place>(const Place& typical, std::size_t count)>;

/// Climbs from `start`, from each scattered place that is higher than its neighbours, from each rise on the
/// way out from the tallest peak, and from its mirror images. Throws `Doubt` if some peak may have been
/// missed.
Findings search(Surface& surface, const Place& start, const Scatter& scatter);

}  // namespace bmi::sample::quadrature
