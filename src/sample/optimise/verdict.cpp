#include "sample/optimise/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

using Kind = Summit::Kind;

/// A maximum is located if Newton's step, and the spacing of doubles, are under so many standard errors.
constexpr double located = 0.03;

constexpr std::size_t most_groups = 32;

template <typename Score>
std::size_t best_by(const std::vector<std::size_t>& coordinates, Score score) {
  return *std::ranges::max_element(coordinates, {}, score);
}

/// The gap between neighbouring doubles, in standard errors of the coordinate where that is most.
double graininess(const State& state, const Frame& frame) {
  double worst = 0;
  for (std::size_t i = 0; i < state.position.size(); ++i) {
    worst = std::max(worst, std::abs(state.position[i]) * frame.sharpness[i]);
  }
  return worst * std::numeric_limits<double>::epsilon();
}

/// Whether the slope falls along each of `axes` as the Hessian says, for `reach` standard errors either way.
/// On an asymptote or a curved ridge the Hessian is tiny but may be negative, and then it does not.
bool is_parabolic(Landscape& landscape, const State& state, std::span<const Point> axes, double reach) {
  Point diagonal(state.position.size());
  for (const Point& axis : axes) stats::add_scaled(diagonal, 1, axis);
  return std::ranges::all_of(Landscape::sides, [&](double side) {
    State probe = landscape.along(state.position, side * reach, diagonal);
    stats::add_scaled(probe.gradient, -1, state.gradient);
    return std::isfinite(probe.log_density) && std::ranges::all_of(axes, [&](const Point& axis) {
             const double ratio = -stats::dot(probe.gradient, axis) / (side * reach);
             return ratio > 0.7 && ratio < 1.4;
           });
  });
}

/// The coordinates that take a real part in any of `directions`, each measured on its own scale.
std::vector<std::size_t> involved_in(std::span<const Point> directions, const Frame& frame) {
  std::set<std::size_t> involved;
  for (Point parts : directions) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = std::abs(parts[i]) * (frame.sharpness[i] > 0 ? frame.sharpness[i] : 1);
    }
    const double least = 0.01 * std::ranges::max(parts);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (!(parts[i] < least)) involved.insert(i);
    }
  }
  return {involved.begin(), involved.end()};
}

Point widths_of(std::span<const Point> axes, std::size_t dimension) {
  Point widths(dimension);
  for (const Point& axis : axes) {
    for (std::size_t i = 0; i < dimension; ++i) widths[i] = std::hypot(widths[i], axis[i]);
  }
  return widths;
}

/// Whether the objective falls back along `way`, and not onward.
bool runs_off(Landscape& landscape, const State& state, const Point& way) {
  const double onward = landscape.along(state.position, 0.5, way).log_density - state.log_density;
  const double back = landscape.along(state.position, -1, way).log_density - state.log_density;
  return onward > -1e-6 && back < -1e-3;
}

/// The verdict on a place that does not fall away along `directions`.
Summit judge_level(Landscape& landscape, const State& state, const Frame& frame,
                   std::span<const Point> directions) {
  const Point& x = state.position;
  Summit summit{Kind::ridge, x, state.log_density, involved_in(directions, frame)};
  summit.widths = widths_of(frame.falling, x.size());
  Point outwards(x.size());
  for (const std::size_t i : summit.culprits) outwards[i] = x[i];
  if (runs_off(landscape, state, outwards) || runs_off(landscape, state, x)) summit.kind = Kind::runaway;
  return summit;
}

}  // namespace

Summit explain_stall(Landscape& landscape, const State& state, bool is_too_sharp) {
  constexpr double extreme_logarithm = 12;
  constexpr double extreme_value = 1e100;
  const Point& x = state.position;
  const std::vector<std::size_t> free = landscape.free_at(x);
  const auto blame = [&](Kind kind, std::size_t i) { return Summit{kind, x, state.log_density, {i}}; };
  if (free.empty()) return blame(Kind::stalled, 0);

  const auto depth = [&](std::size_t i) { return landscape.is_bounded(i) ? std::abs(x[i]) : 0; };
  const std::size_t deepest = best_by(free, depth);
  const bool presses_on = state.gradient[deepest] * std::copysign(1, x[deepest]) > 0.01;
  if (depth(deepest) > extreme_logarithm && (is_too_sharp || presses_on))
    return blame(Kind::infinite, deepest);

  const std::size_t largest = best_by(free, [&](std::size_t i) { return std::abs(x[i]); });
  if (std::abs(x[largest]) > extreme_value) return blame(Kind::runaway, largest);
  return blame(Kind::stalled, best_by(free, [&](std::size_t i) {
                 return std::abs(state.gradient[i] * (landscape.is_bounded(i) ? 1 : x[i]));
               }));
}

Summit judge(Landscape& landscape, const State& state, Frame frame, double remaining) {
  const double grain = graininess(state, frame);
  const bool still_slopes = std::ranges::any_of(frame.level, [&](const Point& direction) {
    return std::abs(stats::dot(direction, state.gradient)) > 1e9;
  });
  if (grain > located || !(remaining < located) || still_slopes) {
    return explain_stall(landscape, state, grain > located);
  }

  const double reach = std::max(1e-4, 10 * std::max(remaining, grain));
  std::vector<Point> doubtful = std::move(frame.level);
  doubtful.insert(doubtful.end(), frame.rising.begin(), frame.rising.end());
  // Many axes are probed a group at a time, and singly only where a group fails.
  const std::vector<Point> axes = std::exchange(frame.falling, {});
  const std::size_t group_size = 1 + axes.size() / most_groups;
  for (std::size_t first = 0; first < axes.size(); first += group_size) {
    const auto group = std::span(axes).subspan(first, std::min(group_size, axes.size() - first));
    const bool are_sound = group.size() > 1 && is_parabolic(landscape, state, group, reach);
    for (const Point& axis : group)
      (are_sound || is_parabolic(landscape, state, {&axis, 1}, reach) ? frame.falling : doubtful)
          .push_back(axis);
  }
  if (!doubtful.empty()) return judge_level(landscape, state, frame, doubtful);
  return {.kind = Kind::peak,
          .position = state.position,
          .height = state.log_density,
          .axes = frame.falling,
          .log_volume = frame.log_volume,
          .widths = widths_of(frame.falling, landscape.dimension())};
}

}  // namespace bmi::sample
