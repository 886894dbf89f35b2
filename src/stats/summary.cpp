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

/// Blom's normal scores of the ranks among `count`, by twice the rank, since ties share the mean of theirs.
std::vector<double> normal_scores(std::size_t count) {
  std::vector<double> scores(2 * count);
  for (std::size_t twice = 0; twice + 1 < count; ++twice) {
    scores[twice] =
        math::probit((static_cast<double>(twice) / 2 + 0.625) / (static_cast<double>(count) + 0.25));
    scores[2 * (count - 1) - twice] = -scores[twice];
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
  std::shared_ptr<const std::vector<double>> scores;  ///< Among the draws of the half-chains.
  Order order;
  Order folded;
  std::vector<double> series;
  std::vector<double> even_draws;
  std::vector<std::uint32_t> first_ties;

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
    // Where each value's ties begin, and then end, with no branch: rejections make ties at random.
    first_ties.resize(sorted.size());
    std::uint32_t edge = 0;
    for (std::uint32_t i = 1; i < sorted.size(); ++i) {
      first_ties[i] = edge = std::max(edge, i * (sorted[i - 1] < sorted[i]));
    }
    std::uint32_t later = 0;  // The values after these ties.
    const auto top = static_cast<std::uint32_t>(sorted.size() - 1);
    for (std::uint32_t i = top + 1; i-- > 0;) {
      series[ranked.places()[i]] = (*scores)[first_ties[i] + top - later];
      later = std::max(later, (top + 1 - i) * (first_ties[i] == i));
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
