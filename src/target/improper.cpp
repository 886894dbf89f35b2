#include "target/improper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/diagnostic.hpp"

namespace bmi::target {
namespace {

/// Only so many elements of a site are followed, to keep the check far cheaper than the fit.
constexpr std::size_t most_elements = 256;

/// Two distances that are beyond any real scale, though a square there does not overflow.
struct Reach {
  double near;
  double far;
  double allowed_fall;  ///< The most that the log density can lose between them and still have infinite mass.
};

constexpr double rounding = 1e-6;

Reach reach_for(const graph::Range& range) {
  const bool is_logarithm = std::isfinite(range.lower) || std::isfinite(range.upper);
  return is_logarithm ? Reach{150, 300, rounding} : Reach{1e60, 1e120, std::log(1e60) + rounding};
}

}  // namespace

void require_proper_tails(const Target& target, Point point, bool has_gradient) {
  const auto density = target.density();
  Point gradient(point.size());
  const auto height = [&](std::size_t coordinate, double at) {
    const double before = std::exchange(point[coordinate], at);
    // The gradient is not wanted, but its program is compiled already.
    const double log_density =
        has_gradient ? density->value_and_gradient(point, gradient) : density->value(point);
    point[coordinate] = before;
    return log_density;
  };

  for (const Block& block : target.blocks()) {
    const model::Site& site = *block.site;
    if (site.distribution.family->event_rank > 0 || dist::is_normalised(site.distribution)) continue;
    const Reach reach = reach_for(site.value->range);
    for (std::size_t i = 0; i < std::min(block.transform.coordinates->size, most_elements); ++i) {
      const std::size_t coordinate = block.first_coordinate + i;
      for (const double direction : {-1.0, 1.0}) {
        const double far = height(coordinate, direction * reach.far);
        if (!std::isfinite(far)) continue;
        const double near = height(coordinate, direction * reach.near);
        if (!std::isfinite(near) || near - far > reach.allowed_fall) continue;
        fail(
            site.where,
            format(
                "the posterior is improper: its prior gives infinite weight to extreme values of {}, and the "
                "data do not rule them out",
                site.name),
            format("give {} a proper prior, such as {}", site.name,
                   site.value->range.lower >= 0 ? "half_normal(…)" : "normal(…)"));
      }
    }
  }
}

}  // namespace bmi::target
