#include "output/histogram.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace bmi::output {
namespace {

/// A window reaches at most this many interquartile ranges past a quartile, as an exponential's just does.
constexpr double farthest_reach = 4;

/// Any narrower, relative to its ends, and rounding would show as shape.
constexpr double narrowest = 1e-12;

double quantile_of(const Quantity& quantity, double below) {
  if (quantity.probabilities.empty()) return quantity.cdf->quantile(below);
  for (const auto [value, probability] : quantity.probabilities) {
    if ((below -= probability) <= 0) return value;
  }
  return quantity.probabilities.back().value;
}

}  // namespace

void Histogram::count(std::span<const double> values) {
  std::ranges::fill(shares, 0);
  for (const double value : values) {
    if (!window.holds(value)) continue;
    const auto bin = static_cast<std::size_t>((value - window.from) / bin_width());
    shares[std::min(bin, shares.size() - 1)] += 1 / static_cast<double>(values.size());
  }
}

double mass_below(const Quantity& quantity, double x) {
  if (quantity.probabilities.empty()) return quantity.cdf->at(x);
  double mass = 0;
  for (const auto [value, probability] : quantity.probabilities) mass += value <= x ? probability : 0;
  return mass;
}

bool is_whole(const Quantity& quantity) {
  if (quantity.probabilities.empty()) return quantity.cdf && quantity.cdf->traits.is_whole;
  return std::ranges::all_of(quantity.probabilities,
                             [](const Probability& p) { return p.value == std::round(p.value); });
}

std::optional<Window> window_of(const Quantity& quantity, double tail) {
  if (!quantity.cdf && quantity.probabilities.empty()) return {};
  Window window{quantile_of(quantity, tail), quantile_of(quantity, 1 - tail)};
  if (!quantity.probabilities.empty()) {
    if (window.width() == 0)
      window = {quantity.probabilities.front().value, quantity.probabilities.back().value};
  } else {
    // With a spike and a long tail the quartiles say nothing of the rest, so the outer tenths bound it too.
    const double low = quantile_of(quantity, 0.25);
    const double high = quantile_of(quantity, 0.75);
    const double reach = farthest_reach * (high - low);
    if (reach > 0 && low - reach > window.from)
      window.from = std::min(low - reach, quantile_of(quantity, 0.1));
    if (reach > 0 && high + reach < window.to) window.to = std::max(high + reach, quantile_of(quantity, 0.9));
  }
  const double size = std::max({std::abs(window.from), std::abs(window.to), 1e-290});
  if (!(window.width() > narrowest * size && window.width() < 1e300)) return {};
  return window;
}

Histogram bins_over(Window window, std::size_t count, bool whole) {
  if (!whole) return {window, std::vector<double>(count)};
  const double values = std::max(std::floor(window.to) - std::ceil(window.from) + 1, 1.0);
  const double each = std::ceil(values / static_cast<double>(count));
  const double bins = std::ceil(values / each);
  const double from = std::ceil(window.from) - 0.5;
  return {{from, from + bins * each}, std::vector<double>(static_cast<std::size_t>(bins))};
}

Histogram histogram_of(const Quantity& quantity, Window window, std::size_t count) {
  Histogram histogram = bins_over(window, count, is_whole(quantity));
  const std::size_t bins = histogram.shares.size();
  double before = mass_below(quantity, std::nextafter(histogram.window.from, -HUGE_VAL));
  for (std::size_t i = 0; i < bins; ++i) {
    const double after = mass_below(quantity, i + 1 == bins ? histogram.window.to : histogram.edge(i + 1));
    histogram.shares[i] = std::fmax(after - before, 0);
    before = after;
  }
  return histogram;
}

std::string sparkline(const Quantity& quantity) {
  constexpr std::array<std::string_view, 7> blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇"};  // █ would join rows.
  constexpr std::size_t cells = 11;
  constexpr double tail = 0.005;
  constexpr double unseen = 1e-3;
  const std::optional<Window> window = window_of(quantity, tail);
  if (!window) return {};
  const std::vector<double> shares = histogram_of(quantity, *window, cells).shares;
  const double tallest = std::ranges::max(shares);
  std::string text;
  for (const double share : shares) {
    const bool is_seen = share > unseen * tallest;
    text +=
        is_seen ? blocks[static_cast<std::size_t>(std::lround(share / tallest * (blocks.size() - 1)))] : " ";
  }
  return text;
}

}  // namespace bmi::output
