#include "stats/bridge.hpp"

#include <algorithm>
#include <cmath>

#include "math/special.hpp"
#include "stats/split_chains.hpp"
#include "stats/vectors.hpp"

namespace bmi::stats {
namespace {

constexpr int most_steps = 200;
constexpr double tolerance = 1e-8;
constexpr std::size_t shortest_half_chain = 4;

double mean_of(std::span<const double> values) { return sum(values) / static_cast<double>(values.size()); }

double median_of(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + std::ssize(copy) / 2;
  std::ranges::nth_element(copy, middle);
  return *middle;
}

struct Weighing {
  double mean;
  double slope;  ///< Of the log of the mean, as the level moves.
};

/// Sets each term to the chance that its draw came from the other density, over the mean of those chances.
Weighing weigh(std::span<const double> log_ratios, double sign, double level, std::vector<double>& terms) {
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = math::inv_logit(sign * (log_ratios[i] - level));
  const double mean = mean_of(terms);
  const double slope = 1 - dot(terms, terms) / sum(terms);
  for (double& term : terms) term /= mean;
  return {mean, slope};
}

}  // namespace

// Newton's method, where the usual fixed-point iteration would oscillate if the densities overlap little.
Bridge::Bridge(std::span<const double> at_numerator, std::span<const double> at_denominator, double share)
    : log_ratio(median_of(at_numerator)),
      numerator_terms(at_numerator.size()),
      denominator_terms(at_denominator.size()) {
  const double log_odds = math::logit(share);
  for (int step = 0; step < most_steps; ++step) {
    const Weighing above = weigh(at_numerator, -1, log_ratio - log_odds, numerator_terms);
    const Weighing below = weigh(at_denominator, 1, log_ratio - log_odds, denominator_terms);
    const double gap = std::log(below.mean) - std::log(above.mean) - log_odds;
    if (!std::isfinite(gap)) break;
    log_ratio += gap / std::max(above.slope + below.slope, 0.5);
    if (std::abs(gap) < tolerance * std::max(1.0, 1e-6 * std::abs(log_ratio))) return;
  }
  log_ratio = std::nan("");
}

double Bridge::error(std::size_t chains) const {
  return std::sqrt(variance_of_mean(numerator_terms, chains) + variance_of_mean(denominator_terms, chains));
}

double effective_size(std::span<const double> series, std::size_t chains) {
  const std::size_t length = series.size() / chains;
  if (length / 2 < shortest_half_chain) return static_cast<double>(chains);
  std::vector<double> halves;
  for (std::size_t first = 0; first < series.size(); first += length)
    halves.insert(halves.end(), &series[first], &series[first] + length / 2 * 2);
  return std::fmin(SplitChains(halves, length / 2).effective_size(), static_cast<double>(series.size()));
}

double variance_of_mean(std::span<const double> series, std::size_t chains) {
  const double mean = mean_of(series);
  double squares = 0;
  for (const double value : series) squares += (value - mean) * (value - mean);
  return squares / static_cast<double>(series.size() - 1) / effective_size(series, chains);
}

}  // namespace bmi::stats
