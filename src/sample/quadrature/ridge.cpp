#include "sample/quadrature/ridge.hpp"

#include <cmath>

#include "math/constants.hpp"

namespace bmi::sample::quadrature {

Ridge::Ridge(Surface& surface, std::size_t axis, const Place& start, double step)
    : surface_(surface), axis_(axis), top_{start, -math::infinity}, step_(step) {}

Spot Ridge::at(double along) {
  const double moved = along - top_.place[axis_];
  const double across = top_.place[1 - axis_];
  latest_along_ = along;
  latest_ = surface_.dimension() == 1 ? Crest{.height = surface_.height({along, 0})}
                                      : climb_line(section(along), across + slope_ * moved, step_);
  // A shift within the error of a crest is no sign of a slope.
  if (const double shift = latest_.at - across; std::isfinite(latest_.height + top_.height) && moved != 0)
    slope_ = std::abs(shift) > 2 * latest_.step ? shift / moved : 0;
  const Spot spot{place(along, latest_.at), latest_.height};
  if (spot.height > top_.height) {
    top_ = spot;
    step_ = latest_.step;
  }
  return spot;
}

double Ridge::width() { return surface_.dimension() == 1 ? 1 : width_of(section(latest_along_), latest_); }

Place Ridge::place(double along, double across) const {
  return axis_ == 0 ? Place{along, across} : Place{across, along};
}

Line Ridge::section(double along) {
  return [this, along](double across) { return surface_.height(place(along, across)); };
}

}  // namespace bmi::sample::quadrature
