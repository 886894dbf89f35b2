#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"

namespace bmi {

/// Numbers distinct strings of bytes from 0, in the order that they are first seen. It is asked once for
/// each row of the data, so it is a flat table, several times smaller and quicker than `std::unordered_map`.
class Numbering {
 public:
  std::size_t size() const { return ends_.size() - 1; }

  std::string_view key(std::size_t number) const {
    return {keys_.data() + ends_[number], ends_[number + 1] - ends_[number]};
  }

  /// A key that was given as words.
  std::vector<std::int32_t> words(std::size_t number) const;

  std::int32_t number_of(std::string_view bytes) {
    const std::size_t slot = slot_of(bytes);
    return slots_[slot] == vacant ? add(bytes, slot) : slots_[slot];
  }

  std::int32_t number_of(std::span<const std::int32_t> words) {
    return number_of({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  }

 private:
  static constexpr std::int32_t vacant = -1;

  /// The slot that holds `bytes`, or else the one that would.
  std::size_t slot_of(std::string_view bytes) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash_bytes(bytes) & mask;
    while (slots_[slot] != vacant && key(slots_[slot]) != bytes) slot = (slot + 1) & mask;
    return slot;
  }

  std::int32_t add(std::string_view bytes, std::size_t slot);

  std::string keys_;
  std::vector<std::size_t> ends_{0};
  std::vector<std::int32_t> slots_ = std::vector<std::int32_t>(64, vacant);
};

}  // namespace bmi
