#include "sample/learn_metric.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sample/spectrum.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

constexpr std::size_t fewest_states = 3;

/// Calls `visit` with each state's position, or gradient, less the mean of its window, times `factors`.
template <typename Visit>
void for_each_deviation(std::span<const Window* const> windows, Point State::* member,
                        std::span<const double> factors, Visit visit) {
  const std::size_t size = factors.size();
  Point mean(size);
  Point deviation(size);
  for (const Window* window : windows) {
    if (window->states.size() < 2) continue;
    const Point& origin =
        window->states.front().*member;  // Keeps the digits of a narrow posterior far from 0.
    const double weight = 1 / static_cast<double>(window->states.size());
    std::fill(mean.begin(), mean.end(), 0);
    for (const State& state : window->states) {
      for (std::size_t i = 0; i < size; ++i) mean[i] += weight * ((state.*member)[i] - origin[i]);
    }
    for (const State& state : window->states) {
      for (std::size_t i = 0; i < size; ++i) {
        deviation[i] = ((state.*member)[i] - origin[i] - mean[i]) * factors[i];
      }
      visit(deviation);
    }
  }
}

Point reciprocals(std::span<const double> values) {
  Point result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = 1 / values[i];
  return result;
}

Point sums_of_squares(std::span<const Window* const> windows, Point State::* member,
                      std::span<const double> factors) {
  Point sums(factors.size());
  for_each_deviation(windows, member, factors, [&](const Point& deviation) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += deviation[i] * deviation[i];
  });
  return sums;
}

/// Each coordinate's sd, or with gradients (var position / var gradient)^¼. Working in units of the previous
/// scales keeps the squares in range.
Point learn_scales(std::span<const Window* const> windows, std::span<const double> previous,
                   std::size_t count, bool has_gradients) {
  const Point positions = sums_of_squares(windows, &State::position, reciprocals(previous));
  const Point gradients = has_gradients ? sums_of_squares(windows, &State::gradient, previous) : Point();
  Point scales(previous.begin(), previous.end());
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const double sd = std::sqrt(positions[i] / static_cast<double>(count));
    // In a straight tail the gradient barely varies, which says little of how far it is safe to go.
    const double factor =
        has_gradients ? std::min(std::sqrt(std::sqrt(positions[i] / gradients[i])), std::max(10 * sd, 1.0))
                      : sd;
    if (std::isnormal(scales[i] * factor)) scales[i] *= factor;
  }
  return scales;
}

std::vector<double> deviations(std::span<const Window* const> windows, Point State::* member,
                               std::span<const double> factors) {
  std::vector<double> result;
  for_each_deviation(windows, member, factors, [&](const Point& deviation) {
    result.insert(result.end(), deviation.begin(), deviation.end());
  });
  return result;
}

/// How many axes `count` states can resolve within `budget` operations.
std::size_t affordable_rank(std::size_t dimension, std::size_t count, bool has_gradients, double budget) {
  const auto affordable = [&](std::size_t rank) {
    return principal_axes_cost(dimension, count, rank) <= budget;
  };
  if (count >= (has_gradients ? 2 : 4) * dimension && affordable(dimension)) return dimension;
  if (!has_gradients) return 0;
  std::size_t rank = std::min(count / 2, dimension - 1);
  while (rank > 0 && !affordable(rank)) --rank;
  return rank;
}

/// Drops the axes that cost more than they save. The steps in a draw go as the ratio of the widest direction
/// that is left uncorrected to the narrowest; `noise` is the log variance that chance alone would give an
/// axis.
void keep_worthwhile(std::vector<Axis>& axes, std::size_t dimension, double noise, double step_cost) {
  const auto excess = [](const Axis& axis) { return std::abs(std::log(axis.variance)); };
  std::stable_sort(axes.begin(), axes.end(),
                   [&](const Axis& a, const Axis& b) { return excess(a) > excess(b); });
  double widest = noise;
  double narrowest = -noise;
  const auto draw_cost = [&](std::size_t kept) {
    return (step_cost + Metric::cost(dimension, kept)) * std::exp((widest - narrowest) / 2);
  };
  std::size_t best = axes.size();
  double least = draw_cost(best);
  for (std::size_t kept = axes.size(); kept-- > 0;) {
    widest = std::max(widest, std::log(axes[kept].variance));
    narrowest = std::min(narrowest, std::log(axes[kept].variance));
    if (draw_cost(kept) > least) continue;
    best = kept;
    least = draw_cost(kept);
  }
  axes.resize(best);
}

/// `windows` are on the straight coordinates of `bends`.
Metric learn_linear(std::span<const Window* const> windows, const Metric& previous, const Budget& budget,
                    std::vector<Bend> bends) {
  std::size_t count = 0;
  for (const Window* window : windows) count += window->states.size() < 2 ? 0 : window->states.size();
  if (count < fewest_states) return previous;
  const bool has_gradients = !windows.front()->states.front().gradient.empty();
  Point scales = learn_scales(windows, previous.scales(), count, has_gradients);

  const std::size_t dimension = scales.size();
  const std::size_t rank = affordable_rank(dimension, count, has_gradients, budget.learning);
  if (rank < 2) return Metric(std::move(scales), {}, std::move(bends));

  const auto draws = deviations(windows, &State::position, reciprocals(scales));
  const auto gradients = has_gradients ? deviations(windows, &State::gradient, scales) : Point();
  std::vector<Axis> axes = principal_axes(dimension, draws, gradients, rank);
  const double crowding = std::sqrt(static_cast<double>(dimension) / static_cast<double>(count));
  keep_worthwhile(axes, dimension, has_gradients ? std::min(0.7 * crowding, 0.7) : 2 * crowding, budget.step);
  return Metric(std::move(scales), std::move(axes), std::move(bends));
}

/// The Fisher divergence from a standard normal along each round coordinate, which is v + 1/v - 2 for a
/// normal of variance v. It is the variance of position + gradient.
Point divergences(std::span<const Window* const> windows, const Metric& metric) {
  const std::size_t size = metric.scales().size();
  State straight;
  Point scratch(size);
  Point position(size);
  Point gradient(size);
  Point sums(size);
  Point squares(size);
  Point first;  // Keeps the digits of a narrow posterior far from 0.
  double count = 0;
  for (const Window* window : windows) {
    for (const State& state : window->states) {
      straight = state;
      straighten(straight, metric.bends());
      if (first.empty()) first = straight.position;
      metric.pull_back(straight.gradient, gradient, scratch);
      for (std::size_t i = 0; i < size; ++i) scratch[i] = straight.position[i] - first[i];
      metric.shrink(scratch, position);
      for (std::size_t i = 0; i < size; ++i) {
        const double residual = position[i] + gradient[i];
        sums[i] += residual;
        squares[i] += residual * residual;
      }
      ++count;
    }
  }
  for (std::size_t i = 0; i < size; ++i) squares[i] = (squares[i] - sums[i] * sums[i] / count) / (count - 1);
  return squares;
}

std::vector<const Window*> addresses_of(std::span<const Window> windows) {
  std::vector<const Window*> addresses;
  for (const Window& window : windows) addresses.push_back(&window);
  return addresses;
}

}  // namespace

Metric learn_metric(std::span<const Window* const> windows, const Metric& previous, const Budget& budget) {
  Metric linear = learn_linear(windows, previous, budget, {});
  std::vector<Bend> bends = budget.may_bend ? learn_bends(windows) : std::vector<Bend>();
  if (bends.empty()) return linear;

  std::vector<Window> straight;
  for (const Window* window : windows) {
    for (State& state : straight.emplace_back(*window).states) straighten(state, bends);
  }
  Metric bent = learn_linear(addresses_of(straight), previous, budget, std::move(bends));
  // A bend that suits one coordinate can curve a ridge that was straight.
  if (linear.axes().empty() && bent.axes().empty()) return bent;
  return stats::sum(divergences(windows, bent)) < stats::sum(divergences(windows, linear)) ? bent : linear;
}

bool is_nearly_normal(std::span<const Window> windows, const Metric& metric) {
  constexpr double mean_limit = 0.1;
  constexpr double worst_limit = 0.3;
  std::size_t count = 0;
  for (const Window& window : windows) count += window.states.size();
  if (count < 30 || windows.front().states.front().gradient.empty()) return false;
  const Point found = divergences(addresses_of(windows), metric);
  return std::ranges::all_of(found, [](double divergence) { return divergence < worst_limit; }) &&
         stats::sum(found) < mean_limit * static_cast<double>(found.size());
}

}  // namespace bmi::sample
