#pragma once

#include <memory>

#include "sample/metric.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

/// A region of the posterior, as one chain saw it.
struct Mode {
  Mode(Trace seen, const Chain& chain);

  /// The share of the draws of `trace` that could pass for this chain's.
  double share_of(const Trace& trace) const;

  Trace draws;
  Point centre;
  double log_mass = 0;  ///< Up to a constant, and exact only for a normal.

  // The kernel that the chain tuned.
  std::shared_ptr<const Metric> metric;
  double step_size = 0;
  bool nearly_normal = false;

 private:
  Point place_of(const Trace& trace, std::size_t draw) const;

  // A box around the places of the draws.
  Point lowest_;
  Point highest_;
};

}  // namespace bmi::sample
