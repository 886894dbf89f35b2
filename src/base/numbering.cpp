#include "base/numbering.hpp"

#include <cstring>

namespace bmi {

std::vector<std::int32_t> Numbering::words(std::size_t number) const {
  const std::string_view bytes = key(number);
  std::vector<std::int32_t> all(bytes.size() / sizeof(std::int32_t));
  std::memcpy(all.data(), bytes.data(), bytes.size());
  return all;
}

std::int32_t Numbering::add(std::string_view bytes, std::size_t slot) {
  const auto number = static_cast<std::int32_t>(size());
  slots_[slot] = number;
  keys_ += bytes;
  ends_.push_back(keys_.size());

  // A table that fits the cache is kept emptier, since a collision costs a mispredicted branch.
  const std::size_t slots_per_key = slots_.size() < (1U << 13U) ? 16 : 2;
  if (size() * slots_per_key > slots_.size()) {
    slots_.assign(2 * slots_.size(), vacant);
    for (std::int32_t known = 0; known <= number; ++known) slots_[slot_of(key(known))] = known;
  }
  return number;
}

}  // namespace bmi
