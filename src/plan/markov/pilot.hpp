#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "plan/backend.hpp"
#include "sample/start.hpp"
#include "target/curvature.hpp"
#include "target/target.hpp"
#include "target/whole.hpp"

namespace bmi::plan {

using sample::Point;

/// Makes samplers for a target that are ready to draw: it starts them, centres the target's hierarchies from
/// a pilot run, and warms them up.
class Pilot {
 public:
  Pilot(const Problem& problem, target::Target& target, Method method);

  /// The first sampler, from dispersed starts.
  std::unique_ptr<sample::Sampler> launch();

  /// What `launch` does before it warms up. It centres the target, and returns where each chain has got to.
  std::vector<Point> scout();

  /// A fresh sampler from `starts`, after centring again on `typical` coordinates of the posterior.
  std::unique_ptr<sample::Sampler> relaunch(std::vector<Point> starts, std::span<const Point> typical);

  /// Whether such coordinates show that a hierarchy was centred on the wrong place.
  bool is_centred_badly(std::span<const Point> typical);

  /// A sampler of any density on the target's coordinates, or on its continuous ones, yet to be warmed up.
  std::unique_ptr<sample::Sampler> sampler_of(const math::LogDensity& density, std::span<const Point> starts,
                                              std::optional<int> max_depth = {});

  /// Sets how the samplers from now on take their steps.
  void aim_at(double target_accept, bool split_steps) {
    target_accept_ = target_accept;
    split_steps_ = split_steps;
  }

  sample::Needs needs() const {
    return method_ == Method::nuts ? sample::Needs::gradient : sample::Needs::value;
  }

  bool hops_across_spikes() const { return method_ == Method::nuts && !spikes_.empty(); }

  /// Per chain, over all the samplers so far.
  std::size_t warmup_draws() const { return warmup_draws_; }

 private:
  std::vector<Point> find_starts();
  std::vector<Point> values_of(std::span<const Point> points);

  /// False if the points are too unlike to be typical.
  bool recentre(std::span<const Point> typical, std::vector<Point>& starts);
  std::unique_ptr<sample::Sampler> warmed_up(std::span<const Point> starts);

  const Problem& problem_;
  target::Target& target_;
  Method method_;
  target::WholeConditionals conditionals_;
  std::vector<sample::Spike> spikes_;
  std::optional<target::CentringLearner> learner_;
  double target_accept_;
  bool split_steps_ = false;
  std::uint64_t attempt_ = 0;
  std::size_t warmup_draws_ = 0;
};

/// A few draws, spread evenly over the chains and along them.
std::vector<Point> spread_over(std::span<const sample::Trace> traces);

}  // namespace bmi::plan
