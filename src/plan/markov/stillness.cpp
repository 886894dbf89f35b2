#include "plan/markov/stillness.hpp"

#include <algorithm>
#include <cmath>

namespace bmi::plan {
namespace {

using target::Point;

/// In equilibrium a coordinate's sd times its gradient's is at least 1, unless walls hold it in.
constexpr double least_product = 0.01;

/// The test for walls goes so many times as far as the points have.
constexpr double reach = 10;

}  // namespace

const model::Site* find_still(const target::Target& target, std::span<const Point> typical) {
  const auto density = target.density();
  Point gradient(target.dimension());
  Point steepest(target.dimension());
  double height = 0;
  for (const Point& point : typical) {
    height = density->value_and_gradient(point, gradient);
    for (std::size_t i = 0; i < gradient.size(); ++i)
      steepest[i] = std::max(steepest[i], std::abs(gradient[i]));
  }

  const model::Site* suspect = nullptr;
  double suspects = 0;
  Point beyond = typical.back();
  for (const target::Block& block : target.blocks()) {
    if (block.site->value->range.whole) continue;
    const std::size_t end = block.first_coordinate + block.transform.coordinates->size;
    for (std::size_t i = block.first_coordinate; i < end; ++i) {
      const auto by_coordinate = [i](const Point& point) { return point[i]; };
      const auto [lowest, highest] = std::ranges::minmax_element(typical, {}, by_coordinate);
      const double spread = (*highest)[i] - (*lowest)[i];
      if (!(spread * steepest[i] < least_product)) continue;
      beyond[i] += reach * spread;
      ++suspects;
      if (!suspect) suspect = block.site;
    }
  }
  if (!suspect) return nullptr;
  const double change = std::abs(density->value_and_gradient(beyond, gradient) - height);
  return change < suspects * reach * least_product ? suspect : nullptr;
}

}  // namespace bmi::plan
