#pragma once

#include <cstddef>
#include <vector>

#include "base/rng.hpp"
#include "sample/metric.hpp"
#include "sample/state.hpp"

namespace bmi::sample {

/// A state in motion. Its momentum and force are in the metric's round coordinates.
struct Particle {
  State state;
  Point momentum;
  Point force;
  Point straight;           ///< Its place on the straight coordinate of each of the metric's bends.
  double log_jacobian = 0;  ///< Of those bends.

  double energy() const;
};

/// Hamiltonian dynamics under a metric, and the no-U-turn transition on them: Hoffman and Gelman (2014), with
/// the multinomial choice and the turning rule of Betancourt (2017). It allocates only to go deeper than
/// before.
class Trajectory {
 public:
  /// With `split_steps`, each step of a transition is made of as many leapfrogs as keep its energy steady
  /// (WALNUTS: Bou-Rabee, Carpenter, Kleppe and Liu 2025).
  Trajectory(Evaluator& evaluate, std::size_t dimension, bool split_steps = false);

  /// Sets `particle` off from `state` with a random momentum.
  void launch(Particle& particle, const State& state, const Metric& metric, Rng& rng);

  /// One step, backwards if `step_size` is negative.
  void leapfrog(Particle& particle, const Metric& metric, double step_size);

  /// Replaces `state` by the next draw.
  Transition advance(State& state, const Metric& metric, double step_size, int max_depth, Rng& rng);

  /// Likewise, by Hamiltonian Monte Carlo: it accepts or rejects the end of so many steps.
  Transition glide(State& state, const Metric& metric, double step_size, int steps, Rng& rng);

 private:
  /// The momenta of a run of steps, padded with zeros to whole lanes.
  struct Run {
    Point first;
    Point last;
    Point sum;
  };

  /// What the steps so far add up to. Weights are exp(-energy), relative to the first state.
  struct Tally {
    double first_energy = 0;
    double extension_weight = 0;
    double candidate_energy = 0;
    int steps = 0;
    Transition transition;
  };

  /// Puts `particle` where its straight coordinates say, and keeps the images for `find_force`.
  void follow_bends(Particle& particle, std::span<const Bend> bends);
  void find_force(Particle& particle, const Metric& metric);

  /// Moves `particle` by 2^halvings leapfrogs that add up to `step_size`, and returns the energy's change.
  double cross(Particle& particle, const Metric& metric, double step_size, int halvings, Tally& tally);
  bool take_split_step(Particle& end, const Metric& metric, double step_size, Tally& tally);

  void begin_run(std::size_t level, const Particle& particle);
  bool join_runs(std::size_t level);
  bool extend(Particle& end, const Metric& metric, double step_size, Tally& tally, Rng& rng);

  Evaluator& evaluate_;
  bool split_steps_;
  Particle trial_;
  Particle backward_;
  Particle forward_;
  State candidate_;  ///< The choice among the states of the latest extension.
  Point scratch_;
  Point straight_gradient_;
  std::vector<Bend::Image> images_;
  std::vector<Run> runs_;  ///< A stack: the trajectory so far, then the unjoined parts of its extension.
};

}  // namespace bmi::sample
