#include "stats/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/special.hpp"

namespace bmi::stats {

double randomised_rank(double value, std::span<const double> draws, Rng& rng) {
  // A constant, such as the diagonal of a correlation matrix, may round differently in the draws.
  constexpr double rounding = 1e-13;
  const double tolerance = std::isinf(value) ? 0 : rounding * std::abs(value);
  double below = 0;
  double ties = 0;
  for (const double draw : draws) {
    if (std::isnan(draw) || std::isnan(value)) return std::nan("");
    if (draw == value || std::abs(draw - value) <= tolerance) {
      ++ties;
    } else if (draw < value) {
      ++below;
    }
  }
  const double rank = (below + rng.uniform() * (ties + 1)) / static_cast<double>(draws.size() + 1);
  return std::min(rank, std::nextafter(1.0, 0.0));
}

double Uniformity::p_value() const { return std::min(1.0, 3 * std::min({p_mean, p_sd, p_shape})); }

Uniformity test_uniformity(std::vector<double> ranks) {
  const auto count = static_cast<double>(ranks.size());
  std::ranges::sort(ranks);
  double distance = 0;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const double gap = ranks[i] - static_cast<double>(i) / count;
    distance = std::max({distance, gap, 1 / count - gap});
  }

  std::vector<double> scores(ranks.size());
  std::ranges::transform(ranks, scores.begin(), math::probit);
  const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / count;
  double squares = 0;
  for (const double score : scores) squares += (score - mean) * (score - mean);
  const double shape = (count - 1) / 2;
  const double log_tail =
      std::min(math::log_gamma_p(shape, squares / 2), math::log_gamma_q(shape, squares / 2));
  return {.mean = mean,
          .sd = std::sqrt(squares / (count - 1)),
          .p_mean = 2 * math::inv_probit(-std::abs(mean) * std::sqrt(count)),
          .p_sd = 2 * std::exp(log_tail),
          .p_shape = std::min(1.0, 2 * std::exp(-2 * count * distance * distance))};
}

std::vector<double> holm_adjusted(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  std::vector<double> adjusted(p_values.size());
  double largest = 0;
  for (std::size_t k = 0; k < order.size(); ++k) {
    largest = std::max(largest, static_cast<double>(order.size() - k) * p_values[order[k]]);
    adjusted[order[k]] = std::min(1.0, largest);
  }
  return adjusted;
}

}  // namespace bmi::stats
