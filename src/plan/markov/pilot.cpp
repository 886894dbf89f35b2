#include "plan/markov/pilot.hpp"

#include <algorithm>

#include "plan/given.hpp"
#include "plan/markov/carrying.hpp"
#include "plan/markov/spikes.hpp"
#include "plan/options.hpp"
#include "target/improper.hpp"
#include "target/start.hpp"

namespace bmi::plan {
namespace {

// The children's curvature hardly depends on the scales that are slow to settle, so a pilot can be rough.
constexpr std::size_t nuts_pilot_draws = 40;
constexpr std::size_t metropolis_pilot_draws = 400;
constexpr int pilot_depth = 6;
constexpr int most_pilots = 3;
constexpr std::size_t typical_points = 12;

Deadline warming_up(const Problem& problem, std::optional<int> draws) {
  return problem.deadline.in_stage("warming up",
                                   static_cast<std::size_t>(problem.options.chains) * draws.value_or(0));
}

}  // namespace

Pilot::Pilot(const Problem& problem, target::Target& target, Method method)
    : problem_(problem),
      target_(target),
      method_(method),
      conditionals_(target),
      spikes_(spikes_of(problem.model, target)),
      target_accept_(problem.options.nuts.target_accept) {
  if (target.has_hierarchy()) learner_.emplace(target);
}

std::unique_ptr<sample::Sampler> Pilot::launch() { return warmed_up(scout()); }

std::vector<Point> Pilot::scout() {
  std::vector<Point> starts = find_starts();
  target::require_proper_tails(target_, starts.front(), method_ == Method::nuts);
  recentre(std::vector(starts), starts);
  for (int round = 0; round < most_pilots && learner_ && problem_.options.warmup != 0; ++round) {
    const std::size_t draws = method_ == Method::nuts ? nuts_pilot_draws : metropolis_pilot_draws;
    const auto pilot =
        sampler_of(*target_.density(), starts, std::min(pilot_depth, problem_.options.nuts.max_depth));
    const sample::WarmUpReport report =
        pilot->warm_up({.draws = draws, .keep = draws / 4, .deadline = warming_up(problem_, std::nullopt)});
    warmup_draws_ += report.draws;
    starts = pilot->positions();
    if (recentre(spread_over(report.recent), starts)) break;
  }
  return starts;
}

std::unique_ptr<sample::Sampler> Pilot::relaunch(std::vector<Point> starts, std::span<const Point> typical) {
  recentre(typical, starts);
  return warmed_up(starts);
}

std::vector<Point> Pilot::find_starts() {
  const Options& options = problem_.options;
  target::StartFinder finder(target_, method_ == Method::nuts,
                             initial_values(problem_.model, options, target_.model().unknowns()));
  std::vector<Point> starts;
  for (int chain = 0; chain < options.chains; ++chain) {
    Rng rng(options.seed, "start", static_cast<std::uint64_t>(chain));
    starts.push_back(finder.find(rng));
  }
  return starts;
}

std::vector<Point> Pilot::values_of(std::span<const Point> points) {
  std::vector<Point> values;
  for (const Point& point : points) values.push_back(target_.values_at(point));
  return values;
}

bool Pilot::is_centred_badly(std::span<const Point> typical) {
  Rng rng(problem_.options.seed, "centring", attempt_);
  return learner_ && learner_->is_stale(values_of(typical), rng);
}

bool Pilot::recentre(std::span<const Point> typical, std::vector<Point>& starts) {
  if (!learner_ || typical.empty()) return true;
  std::vector<Point> moved = values_of(starts);
  const Point before = target_.settings();
  Rng rng(problem_.options.seed, "centring", attempt_);
  const bool agree = learner_->learn(values_of(typical), rng);

  const auto density = target_.density();
  for (Point& point : moved) point = target_.coordinates_of(point);
  if (std::ranges::all_of(moved,
                          [&](const Point& point) { return sample::can_start(*density, point, needs()); })) {
    starts = std::move(moved);
  } else {
    target_.set_settings(before);  // Some chain is so far out that its place did not survive rounding.
  }
  return agree;
}

std::unique_ptr<sample::Sampler> Pilot::sampler_of(const math::LogDensity& density,
                                                   std::span<const Point> starts,
                                                   std::optional<int> max_depth) {
  const bool is_held = density.dimension() < target_.dimension();
  const bool is_cautious = target_accept_ > problem_.options.nuts.target_accept;
  const sample::Settings settings{.seed = problem_.options.seed,
                                  .attempt = attempt_++,
                                  .threads = problem_.options.threads,
                                  .target_accept = target_accept_,
                                  .max_depth = max_depth.value_or(problem_.options.nuts.max_depth),
                                  .split_steps = split_steps_,
                                  .spikes = spikes_,
                                  .may_glide = leaves_method_free(problem_.options) && !is_cautious,
                                  .whole = is_held ? math::WholeCoordinates() : conditionals_.current()};
  return (method_ == Method::nuts ? sample::make_nuts : sample::make_metropolis)(density, starts, settings);
}

std::unique_ptr<sample::Sampler> Pilot::warmed_up(std::span<const Point> starts) {
  auto sampler = sampler_of(*target_.density(), starts);
  warmup_draws_ += sampler
                       ->warm_up({.draws = problem_.options.warmup,
                                  .deadline = warming_up(problem_, problem_.options.warmup)})
                       .draws;
  carry_descendants(target_, *sampler);
  return sampler;
}

std::vector<Point> spread_over(std::span<const sample::Trace> traces) {
  const std::size_t length = traces.front().size();
  const std::size_t count = std::min(typical_points, length * traces.size());
  std::vector<Point> points;
  for (std::size_t i = 0; i < count; ++i) {
    const std::span<const double> position = traces[i % traces.size()].position(i * length / count);
    points.emplace_back(position.begin(), position.end());
  }
  return points;
}

}  // namespace bmi::plan
