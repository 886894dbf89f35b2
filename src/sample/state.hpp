#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>

#include "math/log_density.hpp"
#include "sample/sampler.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {

/// A position, with the density there.
struct State {
  Point position;
  Point gradient;  ///< Of the log density; empty for a sampler that needs none.
  double log_density = 0;
};

inline bool all_finite(std::span<const double> values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

/// One chain's own copy of the density, which counts its uses.
class Evaluator {
 public:
  explicit Evaluator(const math::LogDensity& density) : density_(density.clone()) {}

  /// Brings the rest of `state` into line with its position.
  void operator()(State& state) {
    ++count_;
    state.log_density = state.gradient.empty() ? density_->value(state.position)
                                               : density_->value_and_gradient(state.position, state.gradient);
    // A flat density is finite even where the position has overflowed.
    if (!std::isfinite(stats::sum(state.position))) state.log_density = -HUGE_VAL;
  }

  std::size_t count() const { return count_; }

 private:
  std::unique_ptr<math::LogDensity> density_;
  std::size_t count_ = 0;
};

}  // namespace bmi::sample
