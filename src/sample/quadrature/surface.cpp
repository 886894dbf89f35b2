#include "sample/quadrature/surface.hpp"

#include <cmath>
#include <utility>

#include "math/constants.hpp"

namespace bmi::sample::quadrature {
namespace {

// A square of the parameter is still finite at these.
constexpr double remote_logarithm = 300;
constexpr double remote_value = 1e130;

}  // namespace

double height_of(math::LogDensity& density, const Place& place) {
  const double height = density.value(std::span(place).first(density.dimension()));
  return std::isnan(height) ? -math::infinity : height;
}

Surface::Surface(math::LogDensity& density, std::array<bool, 2> is_logarithm, double allowance,
                 Deadline deadline)
    : density_(density),
      dimension_(density.dimension()),
      is_logarithm_(is_logarithm),
      allowance_(allowance),
      deadline_(std::move(deadline)) {}

bool Surface::is_remote(const Place& place) const {
  for (std::size_t axis = 0; axis < dimension_; ++axis) {
    if (std::abs(place[axis]) > (is_logarithm_[axis] ? remote_logarithm : remote_value)) return true;
  }
  return false;
}

double Surface::height(const Place& place) {
  spend(1);
  const double height = height_of(density_, place);
  if (height != math::infinity) return height;
  if (is_remote(place)) return -math::infinity;  // It has overflowed.
  throw Doubt{"the density is infinite at some point"};
}

void Surface::spend(std::size_t evaluations) {
  spent_ += evaluations;
  if (allowance_left() < 0) throw Doubt{"the posterior's shape would cost more to map than to sample"};
  if (deadline_.has_passed()) throw Doubt{"it was stopped before it had finished"};
}

}  // namespace bmi::sample::quadrature
