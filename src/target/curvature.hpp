#pragma once

#include "base/rng.hpp"
#include "target/target.hpp"

namespace bmi::target {

/// Learns the settings of a target's hierarchies, from the slope and curvature of everything below each
/// element. The target must outlive it.
class CentringLearner {
 public:
  explicit CentringLearner(Target& target);

  /// Changes the target's settings to suit `values`, a few points that are roughly typical of the posterior.
  /// False if they disagree so widely on some layer that they cannot all be.
  bool learn(std::span<const Point> values, Rng& rng);

  /// Whether the settings are far from those that it would learn. It changes nothing.
  bool is_stale(std::span<const Point> values, Rng& rng);

 private:
  bool learn_layers(std::size_t first, std::size_t end, std::span<const Point> values, Rng& rng);

  Target& target_;
  std::vector<const Block*> layers_;
  std::size_t first_nudge_ = 0;
  std::size_t turn_size_ = 1;  ///< How many neighbouring layers are learnt at once.
  int passes_ = 1;
  std::optional<exec::Program>
      probe_;  ///< Gives each layer's gradient in its nudge, its value, spread and anchor.
};

}  // namespace bmi::target
