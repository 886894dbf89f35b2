#include "sample/quadrature/tails.hpp"

#include <cmath>
#include <optional>

#include "sample/quadrature/ridge.hpp"

namespace bmi::sample::quadrature {
namespace {

// In e-foldings from the peak: past any scale of the model's, and short of where its digits run out.
constexpr double near_foldings = 15;
constexpr double far_foldings = 30;

/// A tail that loses more than this in each e-folding leaves the first few moments finite.
constexpr double light_power = 10;

/// A parameter that is centred on the ridge shows its spread only away from it.
constexpr double widths_aside = 3;

}  // namespace

std::vector<Tail> heavy_tails(Surface& surface, const Peak& peak, double log_mass) {
  const Place spread{peak.widths[0], std::hypot(peak.widths[1], peak.shear * peak.widths[0])};
  std::vector<Tail> tails;
  for (std::size_t axis = 0; axis < surface.dimension(); ++axis) {
    for (const double direction : {-1.0, 1.0}) {
      const auto out_by = [&](double foldings) -> std::optional<Spot> {
        const bool is_logarithm = surface.is_logarithm(axis);
        const double distance = is_logarithm ? foldings + spread[axis] : spread[axis] * std::exp(foldings);
        Ridge ridge(surface, axis, peak.top.place, spread[1 - axis]);
        Spot spot = ridge.at(peak.top.place[axis] + direction * distance);
        if (spot.height < peak.top.height - light_power * foldings) return {};
        const double width = ridge.width();
        spot.height += std::log(width) + (is_logarithm ? 0 : std::log(distance)) - log_mass;
        if (surface.dimension() == 2) spot.place[1 - axis] += widths_aside * width;
        return std::isfinite(spot.height) ? std::optional(spot) : std::nullopt;
      };
      const std::optional<Spot> near = out_by(near_foldings);
      const std::optional<Spot> far = near ? out_by(far_foldings) : std::nullopt;
      if (far) tails.push_back({*near, *far, far_foldings - near_foldings});
    }
  }
  return tails;
}

}  // namespace bmi::sample::quadrature
