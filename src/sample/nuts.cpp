#include <algorithm>
#include <cmath>
#include <utility>

#include "sample/climb.hpp"
#include "sample/ensemble.hpp"
#include "sample/sampler.hpp"
#include "sample/spikes.hpp"
#include "sample/trajectory.hpp"

namespace bmi::sample {
namespace {

// The shortest mean move on a normal, whose orbit takes 2π. Where gradients are dear, fewer of them are worth
// some correlation between draws.
constexpr double shortest_move = 1.3;
constexpr double shortest_move_if_dear = 1.15;
constexpr double dear_gradient = 3e4;

// A glide goes a little past a quarter of an orbit, which offsets the correlation that rejections add. Only
// its end can be drawn, so its steps are shorter than a tree's.
constexpr double gliding_share = 0.9;
constexpr double shortest_glide = 1.55;
constexpr double longest_glide = 1.95;
constexpr double gliding_step = 0.8;

class NutsChain final : public Chain {
 public:
  NutsChain(const math::LogDensity& density, const Point& start, const Settings& settings, const Rng& stream)
      : Chain(density, start, Needs::gradient, stream),
        trajectory_(evaluate, start.size(), settings.split_steps),
        spikes_(settings.spikes),
        shortest_move_(density.cost() > dear_gradient ? shortest_move_if_dear : shortest_move),
        max_depth_(settings.max_depth),
        depth_limit_(settings.max_depth),
        may_glide_(settings.may_glide) {
    target_accept = settings.target_accept;
  }

  void prepare(bool may_move) override {
    Point scales(state.position.size(), 1);
    metric = std::make_shared<const Metric>(may_move ? climb(evaluate, state, std::move(scales), rng)
                                                     : probe_scales(evaluate, state, std::move(scales), rng));
    step_size = search_step_size() / 2;
  }

  Transition advance() override { return move(may_glide_ && nearly_normal && rng.uniform() < gliding_share); }

  void begin_round(const Stage& stage) override {
    // Long trajectories under a poor metric are wasted: a few short ones are enough to improve it.
    const auto round = static_cast<int>(stage.round);
    depth_limit_ = std::min(max_depth_, stage.last         ? max_depth_
                                        : stage.travelling ? 4 + round / 3
                                                           : 3 + round);
    // The search is rough, so it serves only to follow a metric that has changed greatly.
    const double found = search_step_size();
    if (found > 8 * step_size || found < step_size / 2) step_size = found / 2;
    averaging = DualAveraging(step_size, stage.travelling ? 0.08 : 0.2);
    aim_ = stage.rough ? (1 + target_accept) / 2 : target_accept;
  }

  Transition tune() override {
    const Transition transition = move(false);
    step_size = averaging.update(aim_ - transition.acceptance);
    return transition;
  }

 private:
  Transition move(bool gliding) {
    const bool hops_first =
        !spikes_.empty() && rng.uniform() < 0.5;  // A fixed order would not be reversible.
    if (hops_first) hop_across(spikes_, state, evaluate, rng);
    Transition transition = gliding ? glide() : grow_tree();
    if (!hops_first) hop_across(spikes_, state, evaluate, rng);
    transition.log_density = state.log_density;
    return transition;
  }

  Transition grow_tree() {
    return trajectory_.advance(state, *metric, step_size, nearly_normal ? depth_for_normal() : depth_limit_,
                               rng);
  }

  /// A tree's draw lies half its length away on average, so where the right length is known, going straight
  /// there takes half the gradients. On a standard normal a step of 2 sin(a/2) turns the orbit by a.
  Transition glide() {
    const double turn = shortest_glide + (longest_glide - shortest_glide) * rng.uniform();
    const double steps = std::ceil(turn / (gliding_step * step_size));
    if (steps >= std::ldexp(1, max_depth_)) return grow_tree();
    return trajectory_.glide(state, *metric, 2 * std::sin(turn / (2 * steps)), static_cast<int>(steps), rng);
  }

  /// On a normal, a U-turn takes a draw to the far side of the mean at much the same distance, which does
  /// little for variances and tails. A quarter of an orbit gives an independent draw for half the gradients.
  int depth_for_normal() const {
    int depth = 1;
    // The mean move, in steps, is half the number of states in the tree.
    while (depth < depth_limit_ && std::ldexp(step_size, depth - 1) < shortest_move_) ++depth;
    return depth;
  }

  /// Doubles or halves the step size, to the largest at which one step changes the energy little.
  double search_step_size() {
    constexpr int most_trials = 100;
    Particle start;
    trajectory_.launch(start, state, *metric, rng);
    const auto is_small = [&](double trial) {
      Particle particle = start;
      trajectory_.leapfrog(particle, *metric, trial);
      return std::abs(particle.energy() - start.energy()) < 1;
    };
    double trial = step_size;
    if (is_small(trial)) {
      for (int i = 0; i < most_trials && is_small(2 * trial); ++i) trial *= 2;
    } else {
      for (int i = 0; i < most_trials && !is_small(trial /= 2); ++i) {
      }
    }
    return trial;
  }

  Trajectory trajectory_;
  std::vector<Spike> spikes_;
  double shortest_move_;
  int max_depth_;
  int depth_limit_;
  bool may_glide_;
  double aim_ = 0;  ///< The mean acceptance that this round seeks.
};

}  // namespace

std::unique_ptr<Sampler> make_nuts(const math::LogDensity& density, std::span<const Point> starts,
                                   const Settings& settings) {
  const auto make_chain = [&](const math::LogDensity& own, const Point& start, const Rng& stream) {
    return std::make_unique<NutsChain>(own, start, settings, stream);
  };
  return std::make_unique<Ensemble>(density, starts, settings, "nuts", make_chain, 1);
}

}  // namespace bmi::sample
