#include "output/decimals.hpp"

#include <dragonbox/dragonbox.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace bmi::output {
namespace {

constexpr int most_units = 16;
constexpr int most_decimals = 19;

constexpr auto tens = [] {
  std::array<std::uint64_t, most_decimals + 1> powers{1};
  for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = 10 * powers[k - 1];
  return powers;
}();

/// Writes the last `count` of eight digits. It halves the number three times, with all its parts in one word.
template <std::size_t count>
void write_digits(char* out, std::uint64_t number) {
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t fours = number / 10000 | number % 10000 << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t firsts = (twos * 103 >> 10) & 0x000F000F000F000F;
  const std::uint64_t digits = (firsts | (twos - 10 * firsts) << 8 | 0x3030303030303030) >> 8 * (8 - count);
  std::memcpy(out, &digits, count);
}

}  // namespace

char* write_fraction(char* out, double value) {
  *out = '-';
  out += value < 0 ? 1 : 0;
  const double size = std::abs(value);
  const auto shortest = jkj::dragonbox::to_decimal(size, jkj::dragonbox::policy::sign::ignore);
  const int decimals = -shortest.exponent;
  const auto units = static_cast<std::uint64_t>(static_cast<std::int64_t>(size));
  out = std::to_chars(out, out + most_units, units).ptr;
  *out++ = '.';

  // Every place is written, wanted or not, so that nothing branches on the length.
  const std::uint64_t fraction =
      (shortest.significand - units * tens[decimals]) * tens[most_decimals - decimals];
  write_digits<3>(out, fraction / tens[16]);
  write_digits<8>(out + 3, fraction / tens[8] % tens[8]);
  write_digits<8>(out + 11, fraction % tens[8]);
  return out + decimals;
}

}  // namespace bmi::output
