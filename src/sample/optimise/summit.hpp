#pragma once

#include <vector>

#include "sample/sampler.hpp"

namespace bmi::sample {

/// Where a search for a maximum ended, and what it found there.
struct Summit {
  /// Between summits of one height, the later kind is believed.
  enum class Kind {
    stalled,   ///< It still rises, but no step could follow it: there is a wall, or time ran out.
    peak,      ///< A strict local maximum, perhaps with some coordinates at their ends.
    ridge,     ///< It is level in some direction.
    runaway,   ///< It rises for ever as some coordinates grow.
    infinite,  ///< It rises without limit as a parameter nears an end of its range.
  };

  Kind kind = Kind::stalled;
  Point position;
  double height = 0;
  std::vector<std::size_t> culprits;  ///< The coordinates to blame if it is no peak, in order.

  /// Directions in the free coordinates, whose outer products sum to the inverse of the information.
  std::vector<Point> axes;
  double log_volume = 0;  ///< Of the box that they span.

  Point widths;  ///< In each coordinate, its spread over the directions that fall. It may be empty.

  /// Where there are kinks, the axes when those are rounded off far more widely. A standard error that
  /// differs between the two belongs to the rounding, and not to the model.
  std::vector<Point> blunt_axes;
  bool is_on_kink = false;
};

}  // namespace bmi::sample
