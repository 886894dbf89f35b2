#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sample/fitted_proposal.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

/// Independence Metropolis-Hastings, which takes over the chains of a warmed-up NUTS sampler where it is both
/// safe and faster. A point's weight is the posterior's density over the proposal's, scaled to average 1.
///
/// Draw `probe_length()` from the sampler, call `take_over`, and draw the rest. If the result `is_in_doubt`,
/// discard every draw and `hand_back`. The sampler has no whole-number coordinates, and must not draw after
/// this object has gone unless it has its chains back.
class Independence {
 public:
  /// Beyond this, a fitted proposal is seldom accepted.
  static constexpr std::size_t most_dimensions = 50;

  /// How many NUTS draws of each chain the proposal is fitted to and tested against.
  static std::size_t probe_length(std::size_t dimension, std::size_t chains);

  /// Starts to watch the draws of `nuts`, without changing them.
  Independence(Sampler& nuts, const math::LogDensity& density, const Settings& settings);
  Independence(const Independence&) = delete;
  Independence& operator=(const Independence&) = delete;

  /// False if it declines, and then NUTS goes on as if it had not been watched. Each chain is to make `draws`
  /// in all, and storing one takes `storing_cost` arithmetic operations.
  bool take_over(std::size_t draws, double storing_cost);

  /// Whether some chain has met a weight far beyond the pilot's, a divergence or a wall.
  bool is_in_doubt() const;

  void hand_back();

  std::size_t proposals_per_draw() const { return proposals_; }

 private:
  /// What belongs to one chain, on cache lines of its own.
  struct alignas(64) Walker {
    std::vector<State> probe;
    State candidate;
    double log_weight = 0;  ///< Where the chain is.
    std::size_t draws = 0;
    bool in_doubt = false;
  };

  double log_weight_at(const State& state) const;
  double propose(Walker& walker, Chain& chain, Rng& rng) const;
  std::vector<double> pilot_weights();
  std::size_t best_proposals(std::span<const double> weights, double heaviest, double nuts_steps,
                             double fixed_cost) const;
  Transition move(Walker& walker, Chain& chain) const;

  Sampler& sampler_;
  Settings settings_;
  double density_cost_;
  double step_cost_;
  std::size_t warm_up_evaluations_;
  std::vector<Walker> walkers_;
  std::optional<FittedProposal> proposal_;
  double log_mean_weight_ = 0;
  std::size_t proposals_ = 0;
};

}  // namespace bmi::sample
