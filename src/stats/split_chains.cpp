#include "stats/split_chains.hpp"

#include <algorithm>
#include <cmath>

#include "bmi/quantity.hpp"
#include "stats/autocovariance.hpp"
#include "stats/vectors.hpp"

namespace bmi::stats {
namespace {

/// Subtracts the mean and returns it. Shifting first makes a constant exactly zero.
BMI_WIDE double centre(std::span<double> values) {
  const double shift = values.front();
  for (double& value : values) value -= shift;
  const double mean = sum(values) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  return shift + mean;
}

}  // namespace

SplitChains::SplitChains(std::span<double> series, std::size_t length) : centred_(series), length_(length) {
  double chains = 0;
  double grand_mean = 0;
  double between = 0;
  for (std::size_t first = 0; first < series.size(); first += length) {
    const double mean = centre(series.subspan(first, length));
    const double deviation = mean - grand_mean;
    grand_mean += deviation / ++chains;
    between += deviation * (mean - grand_mean);
  }
  const double variance = Autocovariance(series, length).at(0);
  within_ = variance * static_cast<double>(length) / static_cast<double>(length - 1);
  pooled_ = variance + between / (chains - 1);
}

double SplitChains::rhat() const { return pooled_ > 0 ? std::sqrt(pooled_ / within_) : undefined; }

double SplitChains::effective_size() const {
  if (!(pooled_ > 0)) return undefined;
  Autocovariance autocovariance(centred_, length_);
  const auto correlation = [&](std::size_t lag) { return 1 - (within_ - autocovariance.at(lag)) / pooled_; };

  double even = 1;
  double pair = even + correlation(1);
  double smallest_pair = pair;
  double time = -1;
  for (std::size_t lag = 2; lag + 2 < length_ && pair > 0; lag += 2) {
    smallest_pair = std::min(smallest_pair, pair);
    time += 2 * smallest_pair;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  if (even > 0 || pair >= 0) time += even;

  const auto draws = static_cast<double>(centred_.size());
  return draws / std::max(time, 1 / std::log10(draws));
}

}  // namespace bmi::stats
