#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace bmi {

/// A random stream (xoshiro256++, Blackman and Vigna 2021). Each use has its own, so that neither threads
/// nor an unrelated change alter the numbers that it sees.
class Rng {
 public:
  using result_type = std::uint64_t;

  explicit Rng(std::uint64_t seed, std::string_view purpose = {}, std::uint64_t chain = 0);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }

  result_type operator()() {
    auto& [a, b, c, d] = state_;
    const result_type result = std::rotl(a + d, 23) + a;
    const result_type shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Uniform, and never 0 or 1.
  double uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }

  double normal();
  double exponential();

 private:
  std::array<result_type, 4> state_;
};

}  // namespace bmi
