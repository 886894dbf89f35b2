#pragma once

#include <cstddef>
#include <memory>

#include "base/rng.hpp"
#include "sample/dual_averaging.hpp"
#include "sample/gibbs.hpp"
#include "sample/metric.hpp"
#include "sample/start.hpp"
#include "sample/state.hpp"

namespace bmi::sample {

/// Where a round stands in the warm-up.
struct Stage {
  std::size_t round = 0;
  bool travelling = false;  ///< The log density may still be rising.
  bool last = false;        ///< The metric will not change again.
  bool rough = false;       ///< Some chain has diverged since the log density levelled.
};

/// One Markov chain: its state, and a kernel with a metric and a step size. Warm-up tunes both from outside.
class Chain {
 public:
  Chain(const math::LogDensity& density, const Point& start, Needs needs, const Rng& stream);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  virtual ~Chain() = default;

  /// Finds a first metric and step size, and if it may, a better start.
  virtual void prepare(bool may_move) = 0;

  /// The next draw, by the kernel as it is, which is reversible.
  virtual Transition advance() = 0;

  /// Starts a round of warm-up, which makes draws with `tune` and ends with `end_round`.
  virtual void begin_round(const Stage& stage) = 0;
  virtual Transition tune() = 0;
  void end_round() { step_size = averaging.best(); }

  /// Moves the whole-number coordinates, if there are any. `state` holds only the others.
  void sweep(bool tuning);

  /// Every coordinate.
  const Point& position() const { return gibbs ? gibbs->position(state.position) : state.position; }

  /// Goes to where `leader` is, and takes its tuning.
  void join(const Chain& leader);

  std::unique_ptr<Gibbs> gibbs;
  Evaluator evaluate;
  Rng rng;
  State state;
  std::shared_ptr<const Metric> metric;
  double step_size = 1;
  double target_accept = 0;
  bool nearly_normal = false;  ///< Under the metric, the posterior is close to a standard normal.

 protected:
  DualAveraging averaging;
};

}  // namespace bmi::sample
