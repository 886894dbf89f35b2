#include "stats/psis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "graph/build.hpp"
#include "math/constants.hpp"
#include "stats/tails.hpp"
#include "stats/vectors.hpp"

namespace bmi::stats {
namespace {

using math::infinity;

constexpr std::size_t shortest_tail = 5;

/// A tail with too many ties to fit, as a discrete posterior gives, is harmless if none of its draws has more
/// than this share of all the weight.
constexpr double harmless_share = 0.01;

std::size_t tail_length(std::size_t draws, double efficiency) {
  const auto count = static_cast<double>(draws);
  return static_cast<std::size_t>(std::min(count / 5, 3 * std::sqrt(count / efficiency)));
}

/// Four at a time, so that no comparison waits for the one before.
BMI_WIDE std::pair<double, double> extremes_of(std::span<const double> values) {
  double lowest = values.front();
  double highest = lowest;
  for (; values.size() >= 4; values = values.subspan(4)) {
    lowest = std::min(lowest, std::min(std::min(values[0], values[1]), std::min(values[2], values[3])));
    highest = std::max(highest, std::max(std::max(values[0], values[1]), std::max(values[2], values[3])));
  }
  for (const double value : values) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  return {lowest, highest};
}

/// From the log likelihoods and their extremes: the ratios, their sum, and that of the likelihoods over the
/// highest.
exec::Program weighing(std::size_t draws) {
  graph::Graph graph;
  const std::array inputs{graph.input({draws}), graph.input({}), graph.input({})};
  const auto [log_likelihoods, lowest, highest] = inputs;
  const graph::Expr ratios = exp(lowest - log_likelihoods);
  return {inputs, std::array{ratios, sum(ratios), sum(exp(log_likelihoods - highest))}};
}

BMI_WIDE double capped_sum(std::span<const double> values, double cap, std::span<double> scratch) {
  for (std::size_t i = 0; i < values.size(); ++i) scratch[i] = std::min(values[i], cap);
  return sum(scratch);
}

}  // namespace

Psis::Psis(std::size_t draws, double efficiency)
    : weights_(weighing(draws)), candidates_(draws), exceedances_(tail_length(draws, efficiency)) {
  const auto length = static_cast<double>(exceedances_.size());
  for (std::size_t i = 0; i < exceedances_.size(); ++i)
    log_survivals_.push_back(std::log1p(-(static_cast<double>(i) + 0.5) / length));
}

double Psis::k_limit() const {
  return std::min(1 - 1 / std::log10(static_cast<double>(candidates_.size())), 0.7);
}

// The tail and the ratio just below it, in ascending order. A sample gives a threshold that few others pass.
std::span<const double> Psis::largest_of(std::span<const double> ratios) {
  constexpr std::size_t stride = 16;
  const std::size_t wanted = exceedances_.size() + 1;
  const auto start_of_largest = [&](std::size_t count, std::size_t among) {
    double* const first = candidates_.data() + (among - std::min(count, among));
    std::nth_element(candidates_.data(), first, candidates_.data() + among);
    return first;
  };
  std::size_t count = 0;
  for (std::size_t i = 0; i < ratios.size(); i += stride) candidates_[count++] = ratios[i];
  const double threshold = *start_of_largest(2 * wanted / stride + 1, count);
  count = 0;
  for (const double ratio : ratios) {
    candidates_[count] = ratio;
    count += ratio >= threshold ? 1 : 0;
  }
  if (count < wanted) {
    std::ranges::copy(ratios, candidates_.begin());
    count = ratios.size();
  }
  const std::span largest(start_of_largest(wanted, count), wanted);
  std::ranges::sort(largest);
  return largest;
}

// A ratio is the lowest likelihood over the draw's. So ratio times likelihood is the same for every draw, and
// only smoothing changes it.
LeftOut Psis::leave_out(std::span<const double> log_likelihoods) {
  const auto [lowest, highest] = extremes_of(log_likelihoods);
  std::ranges::copy(log_likelihoods, weights_.input(0).begin());
  weights_.input(1)[0] = lowest;
  weights_.input(2)[0] = highest;
  weights_.run();
  const std::span<const double> ratios = weights_.output(0);
  const auto draws = static_cast<double>(ratios.size());
  double weight = weights_.output(1)[0];
  LeftOut result{lowest + std::log(draws / weight), highest + std::log(weights_.output(2)[0] / draws),
                 infinity, 1 / weight};
  if (std::isnan(weight) || exceedances_.size() < shortest_tail) return result;

  const std::span<const double> largest = largest_of(ratios);
  const double cutoff = largest.front();
  for (std::size_t i = 0; i < exceedances_.size(); ++i) exceedances_[i] = largest[i + 1] - cutoff;
  if (!(exceedances_[(exceedances_.size() - 2) / 4] > 1e-12 * cutoff)) {
    if (result.largest_weight < harmless_share) result.pareto_k = -infinity;
    return result;
  }
  const Pareto tail = fit_pareto(exceedances_);
  const auto length = static_cast<double>(exceedances_.size());
  const double k = (length * tail.shape + 5) / (length + 10);  // A weak prior about 0.5.
  if (!std::isfinite(k) || !(cutoff > 0)) return result;

  double smoothed_excess = 0;
  double predictive = draws;
  for (std::size_t i = 0; i < exceedances_.size(); ++i) {
    const double smooth = std::min(cutoff + tail.scale * std::expm1(-k * log_survivals_[i]) / k, 1.0);
    smoothed_excess += smooth - cutoff;
    predictive += smooth / largest[i + 1] - 1;
  }
  // To take the tail away from the total would cancel, since it can be nearly all of it.
  weight = capped_sum(ratios, cutoff, candidates_) + smoothed_excess;
  return {lowest + std::log(predictive / weight), result.fitted, k, result.largest_weight};
}

double pareto_k(std::span<const double> values) {
  std::vector<double> log_inverses;
  for (const double value : values) log_inverses.push_back(-std::log(value));
  return Psis(values.size(), 1).leave_out(log_inverses).pareto_k;
}

}  // namespace bmi::stats
