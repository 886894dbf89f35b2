#include "discrete/distinct.hpp"

#include <algorithm>
#include <cstring>

#include "base/hash.hpp"

namespace bmi::discrete {

std::size_t PositionsHash::operator()(std::span<const std::int32_t> positions) const {
  std::uint64_t hash = 0;
  for (const std::int32_t position : positions) hash = hash_mix(hash, static_cast<std::uint32_t>(position));
  return hash;
}

// An open-addressed table of classes: the keys stay where they are, where a standard map would copy each.
Distinct distinct_rows(std::span<const std::int32_t> keys, std::size_t rows) {
  constexpr std::int32_t vacant = -1;
  const std::size_t width = rows == 0 ? 0 : keys.size() / rows;
  const auto key_of = [&](std::size_t row) { return keys.subspan(row * width, width); };
  Distinct result;
  Positions slots(64, vacant);
  const auto slot_for = [&](std::span<const std::int32_t> key) -> std::int32_t& {
    for (std::size_t at = PositionsHash()(key);; ++at) {
      std::int32_t& slot = slots[at & (slots.size() - 1)];
      if (slot == vacant || std::ranges::equal(key, key_of(result.firsts[slot]))) return slot;
    }
  };

  result.class_of.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (2 * result.firsts.size() > slots.size()) {
      slots.assign(4 * slots.size(), vacant);
      for (const std::int32_t first : result.firsts) slot_for(key_of(first)) = result.class_of[first];
    }
    std::int32_t& slot = slot_for(key_of(row));
    if (slot == vacant) {
      slot = static_cast<std::int32_t>(result.firsts.size());
      result.firsts.push_back(static_cast<std::int32_t>(row));
    }
    result.class_of.push_back(slot);
  }
  return result;
}

Distinct distinct_numbers(std::span<const double> numbers) {
  Positions halves(2 * numbers.size());
  if (!numbers.empty()) std::memcpy(halves.data(), numbers.data(), numbers.size_bytes());
  return distinct_rows(halves, numbers.size());
}

}  // namespace bmi::discrete
