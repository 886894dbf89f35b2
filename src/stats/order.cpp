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

double value_of(std::uint64_t key) {
  const auto bits = static_cast<std::int64_t>(key);
  return std::bit_cast<double>(bits ^ ((~bits >> 63) | INT64_MIN));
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
  std::copy(draws.begin(), draws.end(), values_.begin());
  std::iota(places_.begin(), places_.end(), 0);
  sort_range(draws, 0, size);
}

// Two radix passes over rough keys leave few values out of order, and those that share a key with one are
// sorted in turn. Keys in proportion to the values suit most draws. Where they crowd, the values' leading
// bits take over, which bounds the depth.
void Order::sort_range(std::span<const double> draws, std::size_t begin, std::size_t end) {
  const std::size_t size = end - begin;
  const auto entries = std::span(entries_).subspan(begin, size);
  const auto values = std::span(values_).subspan(begin, size);
  const auto places = std::span(places_).subspan(begin, size);
  if (size < fewest_for_radix) {
    std::sort(places.begin(), places.end(), [&](auto a, auto b) { return draws[a] < draws[b]; });
    for (std::size_t i = 0; i < size; ++i) values[i] = draws[places[i]];
    return;
  }

  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t highest = 0;
  for (const double value : values) {
    lowest = std::min(lowest, key_of(value));
    highest = std::max(highest, key_of(value));
  }
  Counts low{};
  Counts high{};
  const auto enter = [&](auto rough_key) {
    for (std::size_t i = 0; i < size; ++i) {
      entries[i] = rough_key(values[i]) << place_bits | places[i];
      ++low[digit_of(entries[i], 0)];
      ++high[digit_of(entries[i], 1)];
    }
  };
  const double least = value_of(lowest);
  const double scale = ((1 << 2 * digit_bits) - 1) / (value_of(highest) - least);
  if (size == draws.size() && std::isnormal(scale)) {
    enter(
        [=](double x) { return static_cast<std::uint64_t>(static_cast<std::int64_t>((x - least) * scale)); });
  } else {
    const int shift = std::max(0, static_cast<int>(std::bit_width(highest - lowest)) - 2 * digit_bits);
    enter([=](double x) { return (key_of(x) - lowest) >> shift; });
  }
  const auto spare = std::span(spare_).first(size);
  scatter(entries, spare, low, 0);
  scatter(spare, entries, high, 1);
  for (std::size_t i = 0; i < size; ++i) {
    places[i] = place_of(entries[i]);
    values[i] = draws[places[i]];
  }

  for (std::size_t i = 1, settled = 0; i < size; ++i) {
    if (!(values[i] < values[i - 1])) continue;
    const auto is_tied = [&, key = entries[i] >> place_bits](std::size_t k) {
      return entries[k] >> place_bits == key;
    };
    std::size_t first = i;
    while (first > settled && is_tied(first - 1)) --first;
    while (i + 1 < size && is_tied(i + 1)) ++i;
    settled = i + 1;
    sort_range(draws, begin + first, begin + settled);
  }
}

// The distances fall and then rise along the sorted values, so merging the two slopes sorts them. Each step
// waits for the last, so one merge runs in from the ends while another runs out from the middle.
void Order::fold(const Order& source) {
  const double median = source.quantile(0.5);
  const std::size_t size = source.values_.size();
  values_.resize(size);
  places_.resize(size);
  // As whole numbers, which are quicker to compare, between two that are never chosen.
  entries_.assign(size + 2, UINT64_MAX);
  std::uint64_t* const distances = entries_.data() + 1;
  for (std::size_t i = 0; i < size; ++i) {
    const double value = source.values_[i];
    distances[i] = std::bit_cast<std::uint64_t>(value == median ? 0 : std::abs(value - median));
  }
  const std::uint32_t* const places = source.places_.data();
  const auto take = [&](std::size_t next, std::ptrdiff_t from) {
    values_[next] = std::bit_cast<double>(distances[from]);
    places_[next] = places[from];
  };
  std::ptrdiff_t low = 0;
  std::ptrdiff_t high = std::ssize(values_) - 1;
  std::ptrdiff_t right = std::ssize(values_) / 2;
  std::ptrdiff_t left = right - 1;
  for (std::size_t step = 0; 2 * step < size; ++step) {
    const std::ptrdiff_t from_low = distances[low] >= distances[high];
    take(size - 1 - step, high - from_low * (high - low));
    low += from_low;
    high -= 1 - from_low;
    const std::ptrdiff_t from_left = distances[left] < distances[right];
    take(step, right - from_left * (right - left));
    left -= from_left;
    right += 1 - from_left;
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
