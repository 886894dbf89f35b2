#pragma once

#include <cstdint>
#include <string_view>

namespace bmi {

/// A hash of `value` that also depends on everything already folded into `seed` (the SplitMix64 finaliser).
constexpr std::uint64_t hash_mix(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t z = (seed ^ value) + 0x9E3779B97F4A7C15 + (seed << 6);
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

/// A 64-bit hash that is the same in every release. It tells inputs apart; it is not cryptographic.
std::uint64_t hash_bytes(std::string_view bytes);

}  // namespace bmi
