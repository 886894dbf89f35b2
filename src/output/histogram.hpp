#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bmi/quantity.hpp"

namespace bmi::output {

/// A stretch of the number line, with finite ends.
struct Window {
  double from = 0;
  double to = 1;

  double width() const { return to - from; }
  bool holds(double x) const { return x >= from && x <= to; }
};

/// Bins of one width, and the probability in each.
struct Histogram {
  Window window;
  std::vector<double> shares;

  double bin_width() const { return window.width() / static_cast<double>(shares.size()); }
  double edge(std::size_t bin) const { return window.from + static_cast<double>(bin) * bin_width(); }
  double middle(std::size_t bin) const { return edge(bin) + bin_width() / 2; }

  /// Sets each share to that of the `values` in its bin.
  void count(std::span<const double> values);
};

/// The probability that the quantity is at most x. It has a `cdf` or `probabilities`.
double mass_below(const Quantity& quantity, double x);

/// Whether it takes whole values only.
bool is_whole(const Quantity& quantity);

/// Where to look at a quantity: all but `tail` of its mass on each side, or less where the tails are so heavy
/// that the bulk would be a spike. Empty for a constant, and where the shape is not known.
std::optional<Window> window_of(const Quantity& quantity, double tail);

/// Empty bins over `window`: `count` of them, or for whole values as many as can each hold equally many.
Histogram bins_over(Window window, std::size_t count, bool whole);

/// Those bins, with the quantity's probabilities.
Histogram histogram_of(const Quantity& quantity, Window window, std::size_t count);

/// Its histogram in a few characters, "▁▃█▅▂▁"; empty if it has no window.
std::string sparkline(const Quantity& quantity);

}  // namespace bmi::output
