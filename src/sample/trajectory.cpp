#include "sample/trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

using stats::lane_count;
using stats::Lanes;
using stats::lanes_at;
using stats::total;

constexpr double divergent_energy = 1000;

/// Only a chain far from equilibrium sheds more energy than this, and its weights must stay finite.
constexpr double largest_log_weight = 600;

/// A split step is halved until it changes the energy by no more than this, at most so many times.
constexpr double steady_energy = 1;
constexpr int most_halvings = 9;

BMI_WIDE void push(Point& target, double factor, const Point& values) {
  stats::add_scaled(target, factor, values);
}

BMI_WIDE double squared_length(const Point& values) { return stats::dot(values, values); }

/// Adds the right run's sum to the left's, and says whether both ends still move apart: over the two runs,
/// and over each with the nearest step of the other, which catches a turn that falls between them.
BMI_WIDE bool moves_apart(const Point& left_first, const Point& left_last, Point& left_sum,
                          const Point& right_first, const Point& right_last, const Point& right_sum) {
  Lanes outward[6] = {};
  for (std::size_t i = 0; i < left_sum.size(); i += lane_count) {
    const Lanes whole = lanes_at(&left_sum[i]) + lanes_at(&right_sum[i]);
    const Lanes left = lanes_at(&left_sum[i]) + lanes_at(&right_first[i]);
    const Lanes right = lanes_at(&left_last[i]) + lanes_at(&right_sum[i]);
    outward[0] += whole * lanes_at(&left_first[i]);
    outward[1] += whole * lanes_at(&right_last[i]);
    outward[2] += left * lanes_at(&left_first[i]);
    outward[3] += left * lanes_at(&right_first[i]);
    outward[4] += right * lanes_at(&left_last[i]);
    outward[5] += right * lanes_at(&right_last[i]);
    lanes_at(&left_sum[i]) = whole;
  }
  for (const Lanes& lanes : outward) {
    if (!(total(lanes) > 0)) return false;
  }
  return true;
}

/// Whether a trajectory must end at `end`, where its energy has risen so much. If so, records why.
bool breaks_off(const Particle& end, double rise, Transition& transition) {
  if (std::isfinite(rise) && rise <= divergent_energy) return false;
  transition.met_wall = end.state.log_density == -HUGE_VAL;
  transition.divergent = !transition.met_wall;
  return true;
}

}  // namespace

double Particle::energy() const { return squared_length(momentum) / 2 - state.log_density - log_jacobian; }

Trajectory::Trajectory(Evaluator& evaluate, std::size_t dimension, bool split_steps)
    : evaluate_(evaluate), split_steps_(split_steps), scratch_(dimension) {}

void Trajectory::launch(Particle& particle, const State& state, const Metric& metric, Rng& rng) {
  particle.state = state;
  particle.momentum.resize(scratch_.size());
  particle.force.resize(scratch_.size());
  for (double& momentum : particle.momentum) momentum = rng.normal();
  particle.straight.clear();
  for (const Bend& bend : metric.bends())
    particle.straight.push_back(bend.straighten(state.position[bend.coordinate]));
  follow_bends(particle, metric.bends());
  find_force(particle, metric);
}

void Trajectory::leapfrog(Particle& particle, const Metric& metric, double step_size) {
  push(particle.momentum, step_size / 2, particle.force);
  metric.stretch(particle.momentum, scratch_);
  push(particle.state.position, step_size, scratch_);
  if (const std::span<const Bend> bends = metric.bends(); !bends.empty()) {
    for (std::size_t k = 0; k < bends.size(); ++k)
      particle.straight[k] += step_size * scratch_[bends[k].coordinate];
    follow_bends(particle, bends);
  }
  evaluate_(particle.state);
  find_force(particle, metric);
  push(particle.momentum, step_size / 2, particle.force);
}

void Trajectory::follow_bends(Particle& particle, std::span<const Bend> bends) {
  images_.resize(bends.size());
  double jacobian = 1;
  for (std::size_t k = 0; k < bends.size(); ++k) {
    images_[k] = bends[k].image_of(particle.straight[k]);
    particle.state.position[bends[k].coordinate] = images_[k].position;
    jacobian *= images_[k].slope;
  }
  particle.log_jacobian = std::log(jacobian);
}

void Trajectory::find_force(Particle& particle, const Metric& metric) {
  const std::span<const Bend> bends = metric.bends();
  if (bends.empty()) return metric.pull_back(particle.state.gradient, particle.force, scratch_);
  straight_gradient_ = particle.state.gradient;
  for (std::size_t k = 0; k < bends.size(); ++k) {
    double& gradient = straight_gradient_[bends[k].coordinate];
    gradient = images_[k].gradient(gradient);
  }
  metric.pull_back(straight_gradient_, particle.force, scratch_);
}

void Trajectory::begin_run(std::size_t level, const Particle& particle) {
  if (level == runs_.size()) {
    const Point zeros((scratch_.size() + lane_count - 1) / lane_count * lane_count);
    runs_.push_back({zeros, zeros, zeros});
  }
  Run& run = runs_[level];
  for (Point* part : {&run.first, &run.last, &run.sum}) {
    std::copy(particle.momentum.begin(), particle.momentum.end(), part->begin());
  }
}

// Joins the run above `level` to the end of the run at it, and says whether the result has not yet turned.
bool Trajectory::join_runs(std::size_t level) {
  Run& left = runs_[level];
  Run& right = runs_[level + 1];
  const bool apart = moves_apart(left.first, left.last, left.sum, right.first, right.last, right.sum);
  left.last.swap(right.last);
  return apart;
}

double Trajectory::cross(Particle& particle, const Metric& metric, double step_size, int halvings,
                         Tally& tally) {
  const double before = particle.energy();
  for (int i = 0; i < 1 << halvings && std::isfinite(particle.state.log_density); ++i) {
    leapfrog(particle, metric, std::ldexp(step_size, -halvings));
    ++tally.transition.leapfrogs;
  }
  return particle.energy() - before;
}

// False if the way back would be split more coarsely, and so would not retrace it.
bool Trajectory::take_split_step(Particle& end, const Metric& metric, double step_size, Tally& tally) {
  int halvings = 0;
  for (;; ++halvings) {
    trial_ = end;
    const double change = std::abs(cross(trial_, metric, step_size, halvings, tally));
    // The step size is tuned so that most steps need no splitting.
    if (halvings == 0 && std::isfinite(change)) tally.transition.acceptance += std::exp(-change);
    if (change <= steady_energy || halvings == most_halvings) break;
  }
  std::swap(end, trial_);
  for (int coarser = 0; coarser < halvings && std::isfinite(end.energy()); ++coarser) {
    trial_ = end;
    if (std::abs(cross(trial_, metric, -step_size, coarser, tally)) <= steady_energy) return false;
  }
  return true;
}

// Takes as many steps again as the trajectory has states. They count only if no half, quarter and so on of
// them turns or diverges.
bool Trajectory::extend(Particle& end, const Metric& metric, double step_size, Tally& tally, Rng& rng) {
  Transition& transition = tally.transition;
  tally.extension_weight = 0;
  std::size_t top = 0;
  for (std::uint64_t step = 0; step >> transition.depth == 0; ++step) {
    ++tally.steps;
    if (split_steps_) {
      if (!take_split_step(end, metric, step_size, tally)) return false;
    } else {
      leapfrog(end, metric, step_size);
      ++transition.leapfrogs;
    }
    const double energy = end.energy();
    if (breaks_off(end, energy - tally.first_energy, transition)) return false;
    const double weight = std::exp(std::min(tally.first_energy - energy, largest_log_weight));
    if (!split_steps_) transition.acceptance += std::min(weight, 1.0);
    tally.extension_weight += weight;
    if (rng.uniform() * tally.extension_weight < weight) {
      candidate_ = end.state;
      tally.candidate_energy = energy;
    }
    begin_run(++top, end);
    for (std::uint64_t pending = step; pending % 2 == 1; pending /= 2) {
      if (!join_runs(--top)) return false;
    }
  }
  return true;
}

Transition Trajectory::advance(State& state, const Metric& metric, double step_size, int max_depth,
                               Rng& rng) {
  launch(forward_, state, metric, rng);
  backward_ = forward_;
  begin_run(0, forward_);
  Tally tally{.first_energy = forward_.energy()};
  Transition& transition = tally.transition;
  transition.energy = tally.first_energy;

  double weight = 1;
  bool was_forward = true;
  while (transition.depth < max_depth) {
    const bool forward = rng.uniform() < 0.5;
    if (std::exchange(was_forward, forward) != forward) runs_[0].first.swap(runs_[0].last);
    if (!extend(forward ? forward_ : backward_, metric, forward ? step_size : -step_size, tally, rng)) break;
    ++transition.depth;
    // Favouring the new half moves the draw further than a choice in proportion to weight would.
    if (rng.uniform() * weight < tally.extension_weight) {
      std::swap(state, candidate_);
      transition.energy = tally.candidate_energy;
    }
    weight += tally.extension_weight;
    if (!join_runs(0)) break;
  }
  transition.log_density = state.log_density;
  transition.acceptance /= tally.steps;
  transition.step_size = step_size;
  return transition;
}

Transition Trajectory::glide(State& state, const Metric& metric, double step_size, int steps, Rng& rng) {
  launch(forward_, state, metric, rng);
  Transition transition{
      .log_density = state.log_density, .step_size = step_size, .energy = forward_.energy()};
  double rise = 0;
  while (transition.leapfrogs < steps) {
    leapfrog(forward_, metric, step_size);
    ++transition.leapfrogs;
    rise = forward_.energy() - transition.energy;
    if (breaks_off(forward_, rise, transition)) return transition;
  }
  transition.acceptance = std::exp(std::min(-rise, 0.0));
  if (rng.uniform() < transition.acceptance) {
    std::swap(state, forward_.state);
    transition.log_density = state.log_density;
    transition.energy += rise;
  }
  return transition;
}

}  // namespace bmi::sample
