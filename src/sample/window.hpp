#pragma once

#include <cstddef>
#include <vector>

#include "sample/state.hpp"

namespace bmi::sample {

/// What one chain saw during one round of warm-up.
struct Window {
  std::vector<State> states;  ///< Without repeats, which say nothing of the posterior's shape.
  std::vector<Transition> transitions;

  void add(const State& state, const Transition& transition);

  double mean_log_density() const;
  double log_density_sd() const;
  bool has_divergence() const;
};

}  // namespace bmi::sample
