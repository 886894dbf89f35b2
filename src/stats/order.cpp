#include "stats/order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace bmi::stats {
namespace {

constexpr int digit_bits = 11;
constexpr int place_bits = 32;
constexpr std::size_t fewest_for_radix = 128;

using Counts = std::array<std::uint32_t, std::size_t{1} << digit_bits>;

/// An integer that is ordered as the doubles are.
std::uint64_t key_of(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value);
  return static_cast<std::uint64_t>(bits ^ ((bits >> 63) | INT64_MIN));
}

std::uint32_t place_of(std::uint64_t entry) { return static_cast<std::uint32_t>(entry); }

std::size_t digit_of(std::uint64_t entry, int digit) {
  return (entry >> (place_bits + digit * digit_bits)) % Counts().size();
}

void scatter(std::span<const std::uint64_t> from, std::span<std::uint64_t> to, Counts& counts, int digit) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
  for (const std::uint64_t entry : from) to[counts[digit_of(entry, digit)]++] = entry;
}

}  // namespace

void Order::sort(std::span<const double> draws) {
  const std::size_t size = draws.size();
  values_.resize(size);
  places_.resize(size);
  entries_.resize(size);
  spare_.resize(size);
  std::iota(entries_.begin(), entries_.end(), 0);
  sort_range(draws, 0, size);
  for (std::size_t i = 0; i < size; ++i) {
    places_[i] = place_of(entries_[i]);
    values_[i] = draws[places_[i]];
  }
}

// Two radix passes over the leading bits in which the keys differ leave few ties, which are sorted in turn.
void Order::sort_range(std::span<const double> draws, std::size_t begin, std::size_t end) {
  const auto entries = std::span(entries_).subspan(begin, end - begin);
  const auto value = [&](std::uint64_t entry) { return draws[place_of(entry)]; };
  if (entries.size() < fewest_for_radix) {
    std::sort(entries.begin(), entries.end(), [&](auto a, auto b) { return value(a) < value(b); });
    return;
  }

  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t highest = 0;
  for (const std::uint64_t entry : entries) {
    lowest = std::min(lowest, key_of(value(entry)));
    highest = std::max(highest, key_of(value(entry)));
  }
  if (lowest == highest) return;
  const int shift = std::max(0, static_cast<int>(std::bit_width(highest - lowest)) - 2 * digit_bits);

  Counts low{};
  Counts high{};
  for (std::uint64_t& entry : entries) {
    entry = (key_of(value(entry)) - lowest) >> shift << place_bits | place_of(entry);
    ++low[digit_of(entry, 0)];
    ++high[digit_of(entry, 1)];
  }
  const auto spare = std::span(spare_).first(entries.size());
  scatter(entries, spare, low, 0);
  scatter(spare, entries, high, 1);

  for (std::size_t first = begin, last = begin; first < end; first = last) {
    while (++last < end && entries_[last] >> place_bits == entries_[first] >> place_bits) {
    }
    if (last - first > 1) sort_range(draws, first, last);
  }
}

// The distances fall and then rise along the sorted values, so merging from both ends sorts them.
void Order::fold(const Order& source) {
  const double median = source.quantile(0.5);
  const auto distance = [&](std::size_t i) {
    return source.values_[i] == median ? 0 : std::abs(source.values_[i] - median);  // Either may be infinite.
  };
  const std::size_t size = source.values_.size();
  values_.resize(size);
  places_.resize(size);
  for (std::size_t low = 0, high = size - 1, next = size; next-- > 0;) {
    const double below = distance(low);
    const double above = distance(high);
    const std::size_t from_below = below > above;
    values_[next] = std::max(below, above);
    places_[next] = source.places_[high - from_below * (high - low)];
    low += from_below;
    high -= 1 - from_below;
  }
}

double Order::quantile(double probability) const {
  const double position = probability * static_cast<double>(values_.size() - 1);
  const auto index = static_cast<std::size_t>(position);
  const double fraction = position - static_cast<double>(index);
  const double below = values_[index];
  if (fraction == 0 || std::isinf(below)) return below;
  const double above = values_[index + 1];
  return std::isinf(above) ? above : std::lerp(below, above, fraction);
}

std::pair<double, double> Order::shortest_interval(double mass) const {
  const std::size_t size = values_.size();
  const std::size_t gap = std::min(size - 1, static_cast<std::size_t>(mass * static_cast<double>(size)));
  const auto width = [&](std::size_t i) { return values_[i + gap] - values_[i]; };
  std::size_t best = 0;
  for (std::size_t i = 1; i + gap < size; ++i) {
    if (width(i) < width(best)) best = i;
  }
  return {values_[best], values_[best + gap]};
}

}  // namespace bmi::stats
