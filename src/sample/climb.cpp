#include "sample/climb.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>

#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

using stats::add_scaled;
using stats::dot;

/// For each coordinate, by what factor its scale is too large; nothing if a probe leaves the support.
std::optional<Point> overshoot(Evaluator& evaluate, const State& state, const Point& scales, Rng& rng) {
  constexpr int probes = 3;
  State probe = state;
  Point bends(scales.size());
  for (int k = 0; k < probes; ++k) {
    for (std::size_t i = 0; i < scales.size(); ++i) {
      probe.position[i] =
          state.position[i] + scales[i] * std::copysign(0.5 + rng.uniform(), rng.uniform() - 0.5);
    }
    evaluate(probe);
    if (!is_usable(probe)) return std::nullopt;
    for (std::size_t i = 0; i < scales.size(); ++i) {
      bends[i] += scales[i] * std::abs(probe.gradient[i] - state.gradient[i]) / probes;
    }
  }
  for (double& bend : bends) bend = std::sqrt(bend);
  return bends;
}

/// The L-BFGS estimate of the inverse curvature, built on a metric (Nocedal and Wright 2006, section 7.2).
class Curvature {
 public:
  explicit Curvature(const Metric& metric) : metric_(metric) {}

  void learn(const State& from, const State& to) {
    Secant secant{to.position, from.gradient};
    add_scaled(secant.step, -1, from.position);
    add_scaled(secant.slope_lost, -1, to.gradient);
    secant.bend = dot(secant.step, secant.slope_lost);
    if (!(secant.bend > 0) || !std::isfinite(secant.bend)) return;
    secants_.push_front(std::move(secant));
    if (secants_.size() > memory) secants_.pop_back();
  }

  /// Fits the metric's overall size to the latest step, for a metric that was learnt somewhere else.
  void resize() {
    if (secants_.empty()) return;
    const Point round = pulled_back(secants_.front().slope_lost);
    if (const double size = secants_.front().bend / dot(round, round); std::isnormal(size)) size_ = size;
  }

  Point newton_step(Point direction) const {
    std::vector<double> weights;
    for (const Secant& secant : secants_) {
      weights.push_back(dot(secant.step, direction) / secant.bend);
      add_scaled(direction, -weights.back(), secant.slope_lost);
    }
    metric_.stretch(pulled_back(direction), direction);
    for (double& element : direction) element *= size_;
    for (std::size_t k = secants_.size(); k-- > 0;) {
      const Secant& secant = secants_[k];
      add_scaled(direction, weights[k] - dot(secant.slope_lost, direction) / secant.bend, secant.step);
    }
    return direction;
  }

 private:
  struct Secant {
    Point step;
    Point slope_lost;
    double bend = 0;
  };
  static constexpr std::size_t memory = 6;

  Point pulled_back(const Point& gradient) const {
    Point round(gradient.size());
    Point scratch(gradient.size());
    metric_.pull_back(gradient, round, scratch);
    return round;
  }

  const Metric& metric_;
  double size_ = 1;
  std::deque<Secant> secants_;
};

/// A higher state along `direction`, which may be too long or too short by many orders of magnitude.
std::optional<State> search_line(Evaluator& evaluate, const State& from, const Point& direction) {
  constexpr int most_trials = 60;
  const double slope = dot(from.gradient, direction);
  std::optional<State> best;
  State trial = from;
  double length = 1;
  for (int i = 0; i < most_trials && slope > 0; ++i) {
    trial.position = from.position;
    add_scaled(trial.position, length, direction);
    evaluate(trial);
    if (is_usable(trial) && trial.log_density > (best ? *best : from).log_density) {
      best = trial;
      if (length < 1 || dot(trial.gradient, direction) < slope / 3) break;
      length *= 3;
    } else if (best) {
      break;
    } else {
      length /= 4;
    }
  }
  return best;
}

/// Advances `state` to the last step that gains over `worthwhile`, and says whether to go on from there.
bool ascend(Evaluator& evaluate, State& state, const Point& scales, double worthwhile, const Stop& stop) {
  constexpr int most_steps = 30;
  constexpr int patience = 3;
  const Metric metric(scales);
  Curvature curvature(metric);
  State current = state;
  bool moved = false;
  for (int step = 0, idle = 0; step < most_steps && idle < patience; ++step, ++idle) {
    std::optional<State> next = search_line(evaluate, current, curvature.newton_step(current.gradient));
    if (!next) break;
    if (stop && stop(*next)) {
      state = std::move(*next);
      return false;
    }
    curvature.learn(current, *next);
    if (next->log_density - current.log_density > worthwhile) {
      state = *next;
      moved = true;
      idle = -1;
    }
    current = std::move(*next);
  }
  return moved;
}

/// A step that gains less than this has all but arrived.
constexpr double slight_gain = 1e-3;

bool follow_gradient(Evaluator& evaluate, State& state, const Metric& metric, const Stop& stop) {
  constexpr int most_steps = 80;
  Curvature curvature(metric);
  for (int step = 0, idle = 0; step < most_steps && !stop(state); ++step) {
    const Point direction = curvature.newton_step(state.gradient);
    if (dot(direction, state.gradient) < slight_gain * slight_gain) return true;
    std::optional<State> next = search_line(evaluate, state, direction);
    if (!next) return true;
    curvature.learn(state, *next);
    curvature.resize();
    idle = next->log_density - state.log_density < slight_gain ? idle + 1 : 0;
    state = std::move(*next);
    if (idle == 2) return true;
  }
  return false;
}

/// Tries each coordinate in turn, with a step that grows where it gains, and turns and shrinks where not.
bool feel_way(Evaluator& evaluate, State& state, const Metric& metric, const Stop& stop) {
  constexpr int most_sweeps = 100;
  constexpr int patience = 8;
  Point steps(metric.scales().begin(), metric.scales().end());
  State trial = state;
  for (int sweep = 0, idle = 0; sweep < most_sweeps && !stop(state); ++sweep) {
    const double before = state.log_density;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      trial.position = state.position;
      trial.position[i] += steps[i];
      evaluate(trial);
      const bool gained = is_usable(trial) && trial.log_density > state.log_density;
      if (gained) std::swap(state, trial);
      steps[i] *= gained ? 3 : -0.5;
    }
    idle = state.log_density - before < 10 * slight_gain ? idle + 1 : 0;
    if (idle == patience) return true;
  }
  return false;
}

}  // namespace

bool climb_to_peak(Evaluator& evaluate, State& state, const Metric& metric, const Stop& stop) {
  return is_usable(state) &&
         (state.gradient.empty() ? feel_way : follow_gradient)(evaluate, state, metric, stop);
}

Point probe_scales(Evaluator& evaluate, const State& state, Point scales, Rng& rng) {
  constexpr int most_rounds = 60;
  constexpr double near_enough = 4;
  Point safe = scales;
  double largest_change = 1000;
  for (int round = 0; round < most_rounds && largest_change > near_enough; ++round) {
    const std::optional<Point> excess = overshoot(evaluate, state, scales, rng);
    if (!excess) {
      for (double& scale : scales) scale /= largest_change;
      safe = scales;
      continue;
    }
    bool fits = true;
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const double factor = std::clamp((*excess)[i], 1 / largest_change, largest_change);
      fits = fits && factor < near_enough && factor > 1 / near_enough;
      safe[i] = scales[i] / std::max(factor, 1.0);
      scales[i] /= factor;
    }
    if (fits) return scales;
    largest_change = std::pow(largest_change, 0.9);  // Damps the swing between a flat stretch and a wall.
  }
  return safe;
}

Point climb(Evaluator& evaluate, State& state, Point scales, Rng& rng) {
  const double worthwhile = 10 + 2 * static_cast<double>(scales.size());
  return climb_while(evaluate, state, std::move(scales), worthwhile, rng);
}

Point climb_while(Evaluator& evaluate, State& state, Point scales, double worthwhile, Rng& rng,
                  const Stop& stop) {
  constexpr int most_ascents = 20;
  for (int ascent = 0;; ++ascent) {
    scales = probe_scales(evaluate, state, std::move(scales), rng);
    if (ascent == most_ascents || !ascend(evaluate, state, scales, worthwhile, stop)) return scales;
  }
}

}  // namespace bmi::sample
