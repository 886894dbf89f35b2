#pragma once

#include <span>

#include "sample/metric.hpp"
#include "sample/window.hpp"

namespace bmi::sample {

/// What a metric's costs are weighed against, in arithmetic operations.
struct Budget {
  double step = 0;        ///< One step of the sampler under a diagonal metric.
  double learning = 0;    ///< The most to spend on finding correlations.
  bool may_bend = false;  ///< The windows are at equilibrium, so their skew is the posterior's.
};

/// The metric that fits the states of `windows` and makes a draw cheapest. Each window is taken about its own
/// mean, so chains that are far apart do not distort it. What the windows cannot tell is kept from
/// `previous`.
Metric learn_metric(std::span<const Window* const> windows, const Metric& previous, const Budget& budget);

/// Whether the gradients in `windows` are close to those of one normal with the covariance of `metric`.
bool is_nearly_normal(std::span<const Window> windows, const Metric& metric);

}  // namespace bmi::sample
