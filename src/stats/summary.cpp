#include "stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include "math/sketch.hpp"
#include "math/special.hpp"
#include "stats/order.hpp"
#include "stats/split_chains.hpp"
#include "stats/tails.hpp"
#include "stats/vectors.hpp"

namespace bmi::stats {
namespace {

constexpr std::size_t most_listed_values = 64;
constexpr std::size_t shortest_half_chain = 2;
constexpr double tail_mass = 0.05;

/// Where the run of values equal to `sorted[first]` ends.
std::size_t end_of_ties(std::span<const double> sorted, std::size_t first) {
  std::size_t last = first + 1;
  while (last < sorted.size() && sorted[last] == sorted[first]) ++last;
  return last;
}

/// Empty if there are too many values to list.
std::vector<Probability> frequencies(std::span<const double> sorted) {
  std::vector<Probability> result;
  for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
    if (result.size() == most_listed_values) return {};
    last = end_of_ties(sorted, first);
    result.push_back({sorted[first], static_cast<double>(last - first) / static_cast<double>(sorted.size())});
  }
  return result;
}

/// Whether the draws differ by no more than rounding, as those of `p + (1 - p)` do.
bool is_constant(std::span<const double> sorted) {
  const double rounding = 4 * std::numeric_limits<double>::epsilon() * std::abs(sorted.front());
  return sorted.front() == sorted.back() || sorted.back() - sorted.front() < rounding;
}

/// Blom's normal score of a rank, counted from 0, among `count`.
double normal_score(double rank, std::size_t count) {
  return math::probit((rank + 0.625) / (static_cast<double>(count) + 0.25));
}

std::vector<double> normal_scores(std::size_t count) {
  std::vector<double> scores(count);
  for (std::size_t rank = 0; rank < count / 2; ++rank) {
    scores[rank] = normal_score(static_cast<double>(rank), count);
    scores[count - 1 - rank] = -scores[rank];
  }
  return scores;
}

/// The mean and sd, which leaves in `deviations` a shifted copy of the draws in units that keep squares
/// finite.
BMI_WIDE std::pair<double, double> moments(std::span<const double> draws, double median, double largest,
                                           std::span<double> deviations) {
  const double unit = std::ldexp(1.0, std::clamp(std::ilogb(largest), -1000, 1000));
  const double per_unit = 1 / unit;
  const auto count = static_cast<double>(draws.size());
  for (std::size_t i = 0; i < draws.size(); ++i) deviations[i] = draws[i] * per_unit - median * per_unit;
  const double offset = sum(deviations) / count;
  for (double& deviation : deviations) deviation -= offset;
  return {(median * per_unit + offset) * unit, std::sqrt(dot(deviations, deviations) / (count - 1)) * unit};
}

}  // namespace

struct Summariser::Workspace {
  SummaryOptions options;
  std::shared_ptr<const std::vector<double>> scores;  ///< By rank among the draws of the half-chains.
  Order order;
  Order folded;
  std::vector<double> series;
  std::vector<double> even_draws;

  std::size_t half() const { return options.per_chain / 2; }

  /// Drops the middle draw of each chain of odd length, which leaves half-chains end to end.
  void split(std::vector<double>& draws) const {
    if (options.per_chain % 2 == 0) return;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < draws.size(); ++i) {
      if (i % options.per_chain != half()) draws[kept++] = draws[i];
    }
    draws.resize(kept);
  }

  SplitChains rank_normalised(const Order& ranked) {
    const auto sorted = ranked.values();
    series.resize(sorted.size());
    for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
      last = end_of_ties(sorted, first);
      const std::size_t twice_rank = first + last - 1;
      const double score = twice_rank % 2 == 0
                               ? (*scores)[twice_rank / 2]
                               : normal_score(static_cast<double>(twice_rank) / 2, sorted.size());
      for (std::size_t i = first; i < last; ++i) series[ranked.places()[i]] = score;
    }
    return {series, half()};
  }

  /// The ESS of being at most `cut`; or of being under it, where ties put every draw at most there.
  double ess_of_quantile(double cut) {
    const auto sorted = order.values();
    const auto end = cut < sorted.back() ? std::upper_bound(sorted.begin(), sorted.end(), cut)
                                         : std::lower_bound(sorted.begin(), sorted.end(), cut);
    const auto below = static_cast<std::size_t>(end - sorted.begin());
    const auto places = order.places();
    std::fill(series.begin(), series.end(), 0);
    // An event and its complement have one ESS, so mark the rarer.
    for (const auto place : 2 * below < places.size() ? places.first(below) : places.subspan(below)) {
      series[place] = 1;
    }
    return SplitChains(series, half()).effective_size();
  }

  void diagnose(std::span<const double> draws, Quantity& quantity) {
    const double low_tail = order.quantile(tail_mass);
    const double high_tail = order.quantile(1 - tail_mass);
    if (options.per_chain % 2 != 0) {
      even_draws.assign(draws.begin(), draws.end());
      split(even_draws);
      order.sort(even_draws);
    }
    const SplitChains bulk = rank_normalised(order);
    quantity.ess_bulk = bulk.effective_size();
    folded.fold(order);
    quantity.rhat = std::fmax(bulk.rhat(), rank_normalised(folded).rhat());
    quantity.ess_tail = std::fmin(ess_of_quantile(low_tail), ess_of_quantile(high_tail));
  }

  void locate(Values values, Quantity& quantity) const {
    const auto sorted = order.values();
    const auto quantile = [&](double probability) {
      if (values != Values::discrete) return order.quantile(probability);
      return sorted[static_cast<std::size_t>(probability * static_cast<double>(sorted.size() - 1))];
    };
    quantity.median = quantile(0.5);
    std::tie(quantity.lower, quantity.upper) =
        options.hdi ? order.shortest_interval(options.interval)
                    : std::pair(quantile((1 - options.interval) / 2), quantile((1 + options.interval) / 2));
    if (values == Values::discrete) quantity.probabilities = frequencies(sorted);
    if (options.sketch && quantity.probabilities.empty())
      quantity.cdf = math::sketch(std::cref(quantile), {.is_whole = values == Values::discrete});
  }
};

Summariser::Summariser(const SummaryOptions& options) : workspace_(new Workspace{.options = options}) {
  if (options.independent) return;
  workspace_->scores =
      std::make_shared<const std::vector<double>>(normal_scores(2 * options.chains * workspace_->half()));
}

Summariser::Summariser(const Summariser& other)
    : workspace_(new Workspace{.options = other.workspace_->options, .scores = other.workspace_->scores}) {}

Summariser::~Summariser() = default;

void Summariser::summarise(std::span<const double> draws, Values values, Quantity& quantity) {
  Workspace& work = *workspace_;
  quantity.mean = quantity.sd = quantity.median = quantity.lower = quantity.upper = undefined;
  quantity.mcse = quantity.ess_bulk = quantity.ess_tail = quantity.rhat = undefined;
  quantity.probabilities.clear();
  quantity.cdf.reset();
  if (draws.empty() || std::any_of(draws.begin(), draws.end(), [](double x) { return std::isnan(x); }))
    return;

  work.order.sort(draws);
  work.locate(values, quantity);
  const auto sorted = work.order.values();
  if (is_constant(sorted)) {
    quantity.mean = quantity.median;
    if (draws.size() > 1) quantity.sd = quantity.mcse = 0;
    return;
  }

  const bool diagnosable = !work.options.independent && work.half() >= shortest_half_chain;
  const double largest = std::max(-sorted.front(), sorted.back());
  if (std::isfinite(largest)) {
    work.series.resize(draws.size());
    std::tie(quantity.mean, quantity.sd) = moments(draws, quantity.median, largest, work.series);
    if (work.options.independent) quantity.mcse = quantity.sd / std::sqrt(static_cast<double>(draws.size()));
    if (diagnosable) {
      work.split(work.series);
      quantity.mcse = quantity.sd / std::sqrt(SplitChains(work.series, work.half()).effective_size());
    }
    if (values == Values::continuous && lacks_moments(sorted, quantity.mean, quantity.sd)) {
      quantity.mean = quantity.sd = quantity.mcse = undefined;
    }
  }
  if (diagnosable) work.diagnose(draws, quantity);
}

}  // namespace bmi::stats
