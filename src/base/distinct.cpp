#include "base/distinct.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/hash.hpp"

namespace bmi {
namespace {

constexpr std::int32_t vacant = -1;

/// Gives `row` the class in `slot`, or else a new one.
void enrol(Distinct& classes, std::int32_t& slot, std::size_t row) {
  if (slot == vacant) {
    slot = static_cast<std::int32_t>(classes.firsts.size());
    classes.firsts.push_back(static_cast<std::int32_t>(row));
  }
  classes.class_of.push_back(slot);
}

/// Keys of a few small numbers are the digits of their own slot, and need no hash.
std::optional<Distinct> by_digits(std::span<const std::int32_t> keys, std::size_t rows, std::size_t width) {
  constexpr std::size_t most_digits = 4;
  constexpr std::size_t slots_per_row = 4;
  if (width > most_digits) return {};
  Shape radices(width, 1);
  std::size_t size = 1;
  for (std::size_t k = 0; k < width; ++k) {
    std::uint32_t largest = 0;
    for (std::size_t row = 0; row < rows; ++row)
      largest = std::max(largest, static_cast<std::uint32_t>(keys[row * width + k]));
    radices[k] += largest;
    if (radices[k] > slots_per_row * rows / size) return {};
    size *= radices[k];
  }

  Distinct classes;
  classes.class_of.reserve(rows);
  Positions slots(size, vacant);
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t at = 0;
    for (std::size_t k = 0; k < width; ++k) at = at * radices[k] + keys[row * width + k];
    enrol(classes, slots[at], row);
  }
  return classes;
}

/// An open-addressed table of classes: the keys stay where they are, where a standard map would copy each.
Distinct by_hashes(std::span<const std::int32_t> keys, std::size_t rows, std::size_t width) {
  const auto key_of = [&](std::size_t row) { return keys.subspan(row * width, width); };
  Distinct classes;
  Positions slots(64, vacant);
  const auto slot_for = [&](std::span<const std::int32_t> key) -> std::int32_t& {
    for (std::size_t at = PositionsHash()(key);; ++at) {
      std::int32_t& slot = slots[at & (slots.size() - 1)];
      if (slot == vacant || std::ranges::equal(key, key_of(classes.firsts[slot]))) return slot;
    }
  };

  classes.class_of.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (2 * classes.firsts.size() > slots.size()) {
      slots.assign(4 * slots.size(), vacant);
      for (const std::int32_t first : classes.firsts) slot_for(key_of(first)) = classes.class_of[first];
    }
    enrol(classes, slot_for(key_of(row)), row);
  }
  return classes;
}

}  // namespace

std::size_t PositionsHash::operator()(std::span<const std::int32_t> positions) const {
  return hash_bytes({reinterpret_cast<const char*>(positions.data()), positions.size_bytes()});
}

Distinct distinct_rows(std::span<const std::int32_t> keys, std::size_t rows) {
  if (rows == 0) return {};
  const std::size_t width = keys.size() / rows;
  std::optional<Distinct> classes = by_digits(keys, rows, width);
  return classes ? std::move(*classes) : by_hashes(keys, rows, width);
}

Distinct refined(const Distinct& classes, std::span<const std::int32_t> keys) {
  Positions pairs(2 * keys.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    pairs[2 * row] = classes.class_of[row];
    pairs[2 * row + 1] = keys[row];
  }
  return distinct_rows(pairs, keys.size());
}

Distinct distinct_numbers(std::span<const double> numbers) {
  const auto is_count = [](double x) {
    return !std::signbit(x) && x < 0x1p31 && static_cast<std::int32_t>(x) == x;
  };
  if (std::ranges::all_of(numbers, is_count))
    return distinct_rows(Positions(numbers.begin(), numbers.end()), numbers.size());
  Positions halves(2 * numbers.size());
  std::memcpy(halves.data(), numbers.data(), numbers.size_bytes());
  return distinct_rows(halves, numbers.size());
}

}  // namespace bmi
