#include "sample/optimise/kinked.hpp"

#include <cmath>
#include <utility>

#include "sample/optimise/newton.hpp"
#include "sample/optimise/verdict.hpp"

namespace bmi::sample {
namespace {

constexpr int stages = 8;
constexpr int blunt_stage = 5;

Point extrapolated(Point x, const Point& before, double share) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += share * (x[i] - before[i]);
  return x;
}

Point unless_lower(Landscape& landscape, const Point& guess, const Point& otherwise) {
  const double height = landscape.at(guess).log_density;
  const bool is_as_high = height + rounding_in(height) >= landscape.at(otherwise).log_density;
  return std::isfinite(height) && is_as_high ? guess : otherwise;
}

/// All the directions of the frame at the summit. It notes whether they have changed since the last time.
std::vector<Point> measure(Landscape& landscape, Summit& summit) {
  Frame frame = frame_at(landscape, summit.position).value_or(Frame{});
  summit.is_on_kink = !(std::abs(frame.log_volume - summit.log_volume) < 0.01) || !frame.level.empty();
  summit.log_volume = frame.log_volume;
  for (const auto* rest : {&frame.rising, &frame.level}) {
    frame.falling.insert(frame.falling.end(), rest->begin(), rest->end());
  }
  return std::move(frame.falling);
}

// The peak moves in proportion to the width of the kinks, so each stage predicts the next, and the last two
// give the limit.
Summit sharpen(Landscape& landscape, Summit summit, const Deadline& deadline) {
  Point before = summit.position;
  double rise = 0;
  for (int stage = 2; stage <= stages; ++stage) {
    landscape.objective().round_kinks(summit.position, std::pow(0.1, stage));
    const Point guess = unless_lower(landscape, extrapolated(summit.position, before, 0.1), summit.position);
    const Summit next = polish(landscape, guess, deadline);
    before = std::exchange(summit.position, next.position);
    rise = next.height - std::exchange(summit.height, next.height);
    if (stage == blunt_stage) summit.blunt_axes = measure(landscape, summit);
  }
  summit.axes = measure(landscape, summit);

  landscape.objective().round_kinks(summit.position, 0);
  Point limit = extrapolated(summit.position, before, 1.0 / 9);
  for (std::size_t i = 0; i < limit.size(); ++i) {
    if (std::abs(limit[i]) < 1e-3 * std::abs(before[i])) limit[i] = 0;
  }
  summit.position = unless_lower(landscape, limit, summit.position);

  // A height that has not settled belongs to a scale that shrinks with the width.
  return rise < 0.1 ? summit : explain_stall(landscape, landscape.at(summit.position), true);
}

}  // namespace

Summit polish_kinked(Landscape& landscape, const Point& start, const Deadline& deadline) {
  landscape.objective().round_kinks(start, 0.1);
  Summit summit = polish(landscape, start, deadline);
  if (summit.kind == Summit::Kind::peak) summit = sharpen(landscape, std::move(summit), deadline);
  landscape.objective().round_kinks(start, 0);
  // On a bound that moves, rounding may leave the sharp objective with no value.
  const double height = landscape.at(summit.position).log_density;
  if (std::isfinite(summit.height) && std::isfinite(height)) summit.height = height;
  return summit;
}

}  // namespace bmi::sample
