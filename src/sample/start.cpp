#include "sample/start.hpp"

#include <cmath>

#include "sample/state.hpp"

namespace bmi::sample {

bool can_start(math::LogDensity& density, std::span<const double> point, Needs needs) {
  if (!all_finite(point)) return false;
  if (needs == Needs::value) return std::isfinite(density.value(point));
  Point gradient(point.size());
  return std::isfinite(density.value_and_gradient(point, gradient)) && all_finite(gradient);
}

}  // namespace bmi::sample
