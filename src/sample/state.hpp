#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "math/log_density.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

/// A position, with the density there.
struct State {
  Point position;
  Point gradient;  ///< Of the log density; empty for a sampler that needs none.
  double log_density = 0;
};

bool all_finite(std::span<const double> values);

/// Whether a chain can be there: the density and any gradient are finite.
bool is_usable(const State& state);

/// One chain's own copy of the density, which counts its uses.
class Evaluator {
 public:
  explicit Evaluator(const math::LogDensity& density) : density_(density.clone()) {}

  /// Brings the rest of `state` into line with its position.
  void operator()(State& state);

  std::size_t count() const { return count_; }

 private:
  std::unique_ptr<math::LogDensity> density_;
  std::size_t count_ = 0;
};

}  // namespace bmi::sample
