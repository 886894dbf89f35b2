#include "sample/start.hpp"

#include <algorithm>
#include <cmath>

#include "sample/state.hpp"

namespace bmi::sample {
namespace {

constexpr int near_tries = 20;
constexpr int far_tries = 3000;

}  // namespace

bool can_start(math::LogDensity& density, std::span<const double> point, Needs needs) {
  if (!all_finite(point)) return false;
  if (needs == Needs::value) return std::isfinite(density.value(point));
  Point gradient(point.size());
  return std::isfinite(density.value_and_gradient(point, gradient)) && all_finite(gradient);
}

std::optional<Point> find_start(math::LogDensity& density, std::span<const double> centre, Needs needs,
                                Rng& rng) {
  const auto within = [&](double reach) { return reach * (2 * rng.uniform() - 1); };
  Point point(centre.size());
  for (int attempt = 0; attempt < near_tries + far_tries; ++attempt) {
    // The range of distances widens to 30 decades either way. Every other try gives each coordinate its own.
    const double decades = std::clamp((attempt - near_tries) / 20.0, 0.0, 30.0);
    const auto distance = [&] { return 2 * std::pow(10.0, within(decades * rng.uniform())); };
    const double shared = distance();
    for (std::size_t i = 0; i < point.size(); ++i) {
      point[i] = centre[i] + within(attempt % 2 == 0 ? shared : distance());
    }
    if (can_start(density, point, needs)) return point;
  }
  return std::nullopt;
}

}  // namespace bmi::sample
