#include <algorithm>
#include <cmath>
#include <utility>

#include "sample/ensemble.hpp"
#include "sample/sampler.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

// The best acceptance rates of a random walk in one dimension and in many (Gelman, Roberts and Gilks 1996).
constexpr double best_rate_alone = 0.44;
constexpr double best_rate_jointly = 0.234;

/// One proposal in this many is up to `longest_leap` times too long, to cross a gap or leave a flat stretch.
constexpr double proposals_per_leap = 10;
constexpr double longest_leap = 30;

/// A draw is many proposals. Most move every coordinate, shaped by the metric. The rest move one, by a step
/// of its own, and so make headway where the metric is wrong or the density jumps.
class MetropolisChain final : public Chain {
 public:
  MetropolisChain(const math::LogDensity& density, const Point& start, const Rng& stream)
      : Chain(density, start, Needs::value, stream),
        dimension_(start.size()),
        // A random walk needs about 3.3 proposals a dimension for each independent draw.
        joint_proposals_(std::min<std::size_t>(4 + 3 * dimension_, 1000)),
        proposal_(state),
        own_steps_(dimension_, 1),
        noise_(dimension_),
        step_(dimension_) {}

  void prepare(bool may_move) override {
    constexpr int sweeps = 60;
    const State start = state;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t i = 0; i < dimension_; ++i) move_one(i, sweep < sweeps - 10 ? 4 : 1);
    }
    if (!may_move) state = start;
    Point scales = own_steps_;
    for (double& scale : scales) scale /= ideal_step(1);
    metric = std::make_shared<const Metric>(std::move(scales));
    step_size = ideal_step(dimension_);
  }

  Transition advance() override { return run(0); }

  void begin_round(const Stage& stage) override {
    gain_ = stage.travelling ? 1 : 0.2;
    if (!stage.last) step_size = ideal_step(dimension_);
    averaging = DualAveraging(step_size, stage.last ? 0.1 : 0.03);
  }

  Transition tune() override {
    const Transition transition = run(gain_);
    const double best_rate =
        best_rate_jointly + (best_rate_alone - best_rate_jointly) / static_cast<double>(dimension_);
    step_size = averaging.update(best_rate - transition.acceptance);
    return transition;
  }

 private:
  static double ideal_step(std::size_t dimension) { return 2.38 / std::sqrt(static_cast<double>(dimension)); }

  /// One draw, in which the coordinates' own steps adapt at the rate `gain`.
  Transition run(double gain) {
    double accepted = 0;
    const std::size_t singles = (joint_proposals_ + 2) / 3;
    const std::size_t proposals = joint_proposals_ + singles;
    const bool backwards = rng.uniform() < 0.5;  // A fixed order would not be reversible.
    for (std::size_t step = 0; step < proposals; ++step) {
      const std::size_t k = backwards ? proposals - 1 - step : step;
      if (k % 4 == 1) {
        move_one((next_coordinate_ + k / 4) % dimension_, gain);
      } else {
        accepted += move_all();
      }
    }
    next_coordinate_ = (next_coordinate_ + singles) % dimension_;
    return {.log_density = state.log_density,
            .acceptance = accepted / static_cast<double>(joint_proposals_),
            .step_size = step_size};
  }

  double leap() {
    const double chance = rng.uniform() * proposals_per_leap;
    return chance < 1 ? std::pow(longest_leap, chance) : 1;
  }

  bool move_all() {
    for (double& value : noise_) value = rng.normal();
    metric->stretch(noise_, step_);
    proposal_.position = state.position;
    stats::add_scaled(proposal_.position, step_size * leap(), step_);
    return decide();
  }

  void move_one(std::size_t i, double gain) {
    const double length = own_steps_[i] * leap();
    proposal_.position = state.position;
    proposal_.position[i] += length * rng.normal();
    // A step that is lost in rounding is too short, whatever becomes of it.
    const bool accepted = proposal_.position[i] == state.position[i] || decide();
    if (gain == 0) return;
    own_steps_[i] = std::clamp(own_steps_[i] * std::exp(gain * (accepted - best_rate_alone)), 1e-300, 1e300);
  }

  bool decide() {
    evaluate(proposal_);
    const bool accepted =
        std::isfinite(proposal_.log_density) && state.log_density - proposal_.log_density < rng.exponential();
    if (accepted) std::swap(state, proposal_);
    return accepted;
  }

  std::size_t dimension_;
  std::size_t joint_proposals_;
  State proposal_;
  Point own_steps_;
  Point noise_;
  Point step_;
  std::size_t next_coordinate_ = 0;
  double gain_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> make_metropolis(const math::LogDensity& density, std::span<const Point> starts,
                                         const Settings& settings) {
  const auto make_chain = [](const math::LogDensity& own, const Point& start, const Rng& stream) {
    return std::make_unique<MetropolisChain>(own, start, stream);
  };
  // A covariance takes more draws than it has rows, where gradients would have shown it sooner.
  const std::size_t pace = std::min<std::size_t>(1 + density.dimension() / 4, 8);
  return std::make_unique<Ensemble>(density, starts, settings, "metropolis", make_chain, pace);
}

}  // namespace bmi::sample
