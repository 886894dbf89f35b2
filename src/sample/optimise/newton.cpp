#include "sample/optimise/newton.hpp"

#include <algorithm>
#include <cmath>

#include "sample/optimise/verdict.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

using Kind = Summit::Kind;

constexpr double far = math::Objective::far;

// Lengths of Newton's step, in standard errors.
constexpr double settling = 0.1;     ///< Short enough that an end which is no lower is probably the maximum.
constexpr double close = 0.01;       ///< Short enough that slopes judge it better than heights.
constexpr double negligible = 1e-4;  ///< Short enough that a costly Hessian is not taken again.
constexpr double arrived = 1e-10;

double length_in(const Frame& frame, const Point& gradient) {
  double squares = 0;
  for (const std::vector<Point>* axes : {&frame.falling, &frame.rising}) {
    for (const Point& axis : *axes) squares += std::pow(stats::dot(axis, gradient), 2);
  }
  return std::sqrt(squares);
}

/// With the size of each curvature in place of its value, so that it always leads uphill.
Point newton_step(const Frame& frame, const Point& gradient) {
  Point step(gradient.size());
  for (const std::vector<Point>* axes : {&frame.falling, &frame.rising}) {
    for (const Point& axis : *axes) stats::add_scaled(step, stats::dot(axis, gradient), axis);
  }
  return step;
}

class Ascent {
 public:
  Ascent(Landscape& landscape, const Point& start) : landscape_(landscape), state_(landscape.at(start)) {}

  Summit finish(int most_steps, const Deadline& deadline) {
    for (int count = 0; count < most_steps && !deadline.has_passed(); ++count) {
      deadline.advance();
      std::optional<Frame> frame = frame_at(landscape_, state_.position);
      if (!frame) {
        if (pin() || release()) continue;
        return explain_stall(landscape_, state_, true);
      }
      double length = length_in(*frame, state_.gradient);
      if (length < settling && pin()) continue;
      if (length > arrived && step(*frame, length)) {
        const bool keeps_frame = landscape_.is_wide() && length < negligible;
        length = length_in(*frame, state_.gradient);
        if (!keeps_frame || length > arrived) continue;
      }
      if (pin() || escape(frame->rising) || escape(frame->level) || release()) continue;
      if (const auto i = infinite_end()) return {Kind::infinite, state_.position, HUGE_VAL, {*i}};
      return with_idle_pins(judge(landscape_, state_, std::move(*frame), length));
    }
    return explain_stall(landscape_, state_, false);
  }

 private:
  bool step(const Frame& frame, double length) {
    if (length < close && close_in(frame, length)) return true;
    return search(newton_step(frame, state_.gradient), rounding_in(state_.log_density));
  }

  /// Takes whole steps while each halves the `length` that remains. They share one frame, since a Hessian
  /// costs a gradient for each coordinate.
  bool close_in(const Frame& frame, double length) {
    constexpr double nearly_arrived = arrived / 100;
    const double before = length;
    while (length > nearly_arrived) {
      State next = landscape_.along(state_.position, 1, newton_step(frame, state_.gradient));
      const double left = length_in(frame, next.gradient);
      if (!(next.log_density > state_.log_density - close * close && left < 0.5 * length)) break;
      state_ = std::move(next);
      length = left;
    }
    return length < before;
  }

  /// Moves along `direction`, which may be too long or too short by any factor, if that gains over `least`.
  bool search(const Point& direction, double least) {
    const Point from = state_.position;
    for (double length = 1; length > 0; length /= 4) {
      State next = landscape_.along(from, length, direction);
      if (next.position == from) break;
      const double gain = next.log_density - state_.log_density;
      if (std::abs(gain) <= least && length < 1e-30) break;
      if (gain <= least) continue;
      const double factor = length == 1 ? 2 : 0.5;
      do {
        state_ = std::move(next);
        next = landscape_.along(from, length *= factor, direction);
      } while (next.log_density > state_.log_density + least);
      return true;
    }
    return false;
  }

  /// Leaves a saddle, or a slope with no curvature.
  bool escape(std::vector<Point> directions) {
    constexpr std::size_t most_tried = 8;
    directions.resize(std::min(directions.size(), most_tried));
    for (Point& direction : directions) {
      for (int way = 0; way < 2; ++way) {
        if (search(direction, 1000 * clear_gain_over(state_.log_density))) return true;
        for (double& element : direction) element = -element;
      }
    }
    return false;
  }

  State with(std::size_t i, double place) {
    Point x = state_.position;
    x[i] = place;
    return landscape_.at(std::move(x));
  }

  /// Sends to its end each coordinate that loses nothing by it.
  bool pin() {
    bool moved = false;
    for (const std::size_t i : landscape_.free_at(state_.position)) {
      for (const double side : Landscape::sides) {
        if (!landscape_.has_end(i, side)) continue;
        State next = with(i, side * far);
        if (next.log_density < state_.log_density - rounding_in(state_.log_density)) continue;
        state_ = std::move(next);
        moved = true;
        break;
      }
    }
    return moved;
  }

  /// Frees each pinned coordinate that does better anywhere else. Its slope at the end says nothing.
  bool release() {
    constexpr int rungs = 70;
    bool moved = false;
    for (std::size_t i = 0; i < landscape_.dimension(); ++i) {
      if (!landscape_.is_pinned(state_.position, i)) continue;
      for (int rung = -rungs; rung <= rungs; ++rung) {
        State next =
            with(i, 14 * std::sinh(rung / 15.0));  // Steps of 1 about 0, out to the range of doubles.
        if (next.log_density <= state_.log_density + clear_gain_over(state_.log_density)) continue;
        state_ = std::move(next);
        moved = true;
      }
    }
    return moved;
  }

  /// A coordinate at whose end the objective is still rising.
  std::optional<std::size_t> infinite_end() {
    for (std::size_t i = 0; i < landscape_.dimension(); ++i) {
      for (const double side : Landscape::sides) {
        if (!landscape_.has_end(i, side)) continue;
        const double there = landscape_.height_with(state_.position, i, side * far);
        const double beyond = landscape_.height_with(state_.position, i, 2 * side * far);
        if (there == HUGE_VAL || beyond > there + 1000 * clear_gain_over(there)) return i;
      }
    }
    return std::nullopt;
  }

  /// A pinned coordinate whose parameter could be elsewhere at no loss makes a ridge.
  Summit with_idle_pins(Summit summit) {
    if (summit.kind != Kind::peak && summit.kind != Kind::ridge) return summit;
    math::Objective& objective = landscape_.objective();
    for (std::size_t i = 0; i < landscape_.dimension(); ++i) {
      if (!landscape_.is_pinned(state_.position, i)) continue;
      const State inside = with(i, landscape_.has_end(i, -1) && landscape_.has_end(i, 1) ? 0 : 100);
      if (inside.log_density >= state_.log_density - clear_gain_over(state_.log_density) &&
          objective.parameters(inside.position) != objective.parameters(state_.position)) {
        summit.kind = Kind::ridge;
        summit.culprits.insert(std::ranges::upper_bound(summit.culprits, i), i);
      }
    }
    return summit;
  }

  Landscape& landscape_;
  State state_;
};

}  // namespace

double newton_step_cost(Landscape& landscape) {
  const auto size = static_cast<double>(landscape.dimension());
  return size * (3 * landscape.objective().cost() + size * size);
}

Summit polish(Landscape& landscape, const Point& start, const Deadline& deadline) {
  constexpr double budget = 1e10;
  const double affordable = std::clamp(budget / (1 + newton_step_cost(landscape)), 20.0, 300.0);
  return Ascent(landscape, start).finish(static_cast<int>(affordable), deadline);
}

}  // namespace bmi::sample
