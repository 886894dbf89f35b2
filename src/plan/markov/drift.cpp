#include "plan/markov/drift.hpp"

#include <algorithm>
#include <cmath>

#include "sample/climb.hpp"
#include "sample/modes/held.hpp"
#include "target/tails/rays.hpp"

namespace bmi::plan {
namespace {

using sample::Point;

constexpr std::size_t most_followed = 8;

/// Each step goes twice as far from where the walk began.
constexpr int steps = 12;

/// The crest may lie so far below the chains, and fall so far in the second half of the walk.
constexpr double most_depth = 5;
constexpr double most_fall = 1;

/// `probe_scales` finds a scale to within this factor.
constexpr double scale_error = 4;

/// The most that the log of the crest's breadth may have lost. The crest of a funnel rises without end, and
/// only this shows that it holds no mass.
double narrowing(const Point& before, const Point& after) {
  double loss = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (after[i] * scale_error < before[i]) loss += std::log(before[i] * scale_error / after[i]);
  }
  return loss;
}

/// Whether the crest of the density stays level as a coordinate goes from `point` by multiples of `stride`.
/// One that is a logarithm goes by the logs of those.
bool stays_level(const math::LogDensity& density, Point point, std::size_t coordinate, double stride,
                 bool is_logarithm, Rng& rng) {
  sample::State state{std::move(point), Point(density.dimension())};
  sample::Evaluator freely(density);
  freely(state);
  const double floor = state.log_density - most_depth;
  double least = floor;
  const double origin = state.position[coordinate];
  Point first_scales = probe_scales(freely, state, Point(density.dimension(), 1), rng);
  first_scales[coordinate] = 1;  // That of its pin.
  Point scales = first_scales;
  for (int step = 1; step <= steps; ++step) {
    const double at = origin + stride * (is_logarithm ? step * std::log(2) : std::exp2(step));
    sample::Evaluator evaluate(sample::Held(density, {{coordinate, at, 1}}));
    state.position[coordinate] = at;
    evaluate(state);
    if (!is_usable(state)) return false;
    scales = climb_while(evaluate, state, std::move(scales), 1e-3, rng);
    if (!(state.log_density >= least)) return false;
    if (2 * step == steps) least = std::max(least, state.log_density - most_fall);
  }
  const double lengthening = is_logarithm ? 0 : steps * std::log(2);
  return state.log_density + lengthening - narrowing(first_scales, scales) >= floor;
}

}  // namespace

const model::Site* find_endless_ridge(const Problem& problem, const target::Target& target,
                                      const Chains& chains) {
  if (!target.whole().empty() || std::ranges::none_of(target.blocks(), target::has_improper_prior))
    return nullptr;
  const auto density = target.density();
  const std::vector<Point> typical = chains.typical();
  // A chain in a minor mode says nothing of where the mass is.
  Point gradient(target.dimension());
  const Point& best = *std::ranges::max_element(
      typical, {}, [&](const Point& point) { return density->value_and_gradient(point, gradient); });
  Rng rng(problem.options.seed, "drift");
  std::size_t followed = 0;
  for (const target::Block& block : target.blocks()) {
    if (!target::has_improper_prior(block) || block.support.kind != dist::Support::Kind::real) continue;
    if (followed++ == most_followed) break;
    const std::size_t i = block.first_coordinate;
    const bool is_logarithm = block.support.lower || block.support.upper;
    const auto [lowest, highest] = std::ranges::minmax(typical, {}, [i](const Point& x) { return x[i]; });
    const double stride = is_logarithm ? 1 : std::max(highest[i] - lowest[i], std::abs(best[i]));
    if (stays_level(*density, best, i, stride, is_logarithm, rng) ||
        stays_level(*density, best, i, -stride, is_logarithm, rng))
      return block.site;
  }
  return nullptr;
}

}  // namespace bmi::plan
