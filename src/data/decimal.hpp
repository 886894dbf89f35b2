#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Reads the commonest cells, such as `-12.75` or `0.30000000000000004`, eight digits at a time and correctly
// rounded. `std::from_chars`, which reads the rest, is three times slower, because it must branch to find
// where a number ends. All this runs once for each cell of a table, so it is inline.

namespace bmi::data {
namespace decimal {

/// Eight characters, the first in the lowest byte.
using Word = std::uint64_t;
static_assert(std::endian::native == std::endian::little);

__extension__ using Wide = unsigned __int128;

constexpr Word each_byte = 0x0101010101010101;
constexpr std::size_t most_digits = 19;
constexpr std::size_t most_decimals = 27;  // 5^27 is the last power that fits a word.

template <typename T, std::size_t count>
constexpr std::array<T, count> powers_of(T base) {
  std::array<T, count> powers{1};
  for (std::size_t k = 1; k < count; ++k) powers[k] = powers[k - 1] * base;
  return powers;
}
inline constexpr auto whole_tens = powers_of<std::uint64_t, most_digits + 1>(10);
inline constexpr auto exact_tens = powers_of<double, 8>(10);

/// 10^-k is `leading` × 2^-`shift`, where `leading` has 64 bits and is short by at most 1.
struct Tenth {
  std::uint64_t leading;
  int shift;
};
inline constexpr auto tenths = [] {
  constexpr auto fives = powers_of<std::uint64_t, most_decimals + 1>(5);
  std::array<Tenth, fives.size()> all{};
  for (std::size_t k = 0; k < all.size(); ++k) {
    const int shift = 127 - std::countl_zero(fives[k]) - (k == 0 ? 1 : 0);
    all[k] = {static_cast<std::uint64_t>((Wide{1} << shift) / fives[k]), shift + static_cast<int>(k)};
  }
  return all;
}();

/// Element 16 + n keeps the last n characters of a word: none if n is negative, and all if it is over 8.
inline constexpr auto last_characters = [] {
  std::array<Word, 16 + 24 + 1> masks{};
  for (std::size_t n = 1; n <= 24; ++n) masks[16 + n] = ~Word{0} << (n < 8 ? 64 - 8 * n : 0);
  return masks;
}();

/// The eight characters from `first`, with each digit turned into its value.
inline Word word_at(const char* first) {
  Word word = 0;
  std::memcpy(&word, first, sizeof word);
  return word ^ ('0' * each_byte);
}

/// One of the three words of the `count` characters before `end`, counting back, with zeros for the rest.
inline Word word_before(const char* end, std::size_t count, std::size_t which) {
  return word_at(end - 8 * (which + 1)) & last_characters[16 + count - 8 * which];
}

/// The top bit of each byte that is not a digit. The lowest is exact; others may be set falsely above it.
inline Word non_digits(Word word) { return ((word + 0x76 * each_byte) | word) & (0x80 * each_byte); }

inline std::uint64_t value_of(Word digits) {
  digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return digits * (10000ULL << 32 | 1) >> 32;
}

/// digits / 10^decimals, from the leading bits of a product (Lemire 2021). It declines the few quotients that
/// are so near halfway between two doubles that the other bits might matter.
inline bool divide(std::uint64_t digits, std::size_t decimals, double& value) {
  value = 0;
  if (digits == 0) return true;
  const int zeros = std::countl_zero(digits);
  const auto [leading, shift] = tenths[decimals];
  auto product = static_cast<std::uint64_t>(Wide{digits << zeros} * leading >> 64);
  const int spare = 1 - static_cast<int>(product >> 63);
  product <<= spare;  // Now short by less than 4.
  constexpr std::uint64_t half = 1U << 10U;
  if (half - product % (2 * half) < 4) return false;
  const auto exponent = static_cast<std::uint64_t>(1023 + 127 - zeros - shift - spare);
  // The leading bit of the significand adds 1 to the exponent, and so does a carry from rounding.
  value = std::bit_cast<double>(((exponent - 1) << 52) + (product >> 11) + (product >> 10 & 1));
  return true;
}

/// Up to eight characters. The digits and the power of ten are exact, so their quotient is correctly rounded.
inline bool read_short(const char* end, std::size_t length, char mark, double& value) {
  Word word = word_before(end, length, 0);
  std::size_t decimals = 0;
  if (const Word others = non_digits(word)) {
    const int place = std::countr_zero(others) / 8;
    decimals = 7 - place;
    if (*(end - decimals - 1) != mark || length == 1) return false;
    const Word units = word & ((Word{1} << 8 * place) - 1);
    word = (word & last_characters[16 + decimals]) | units << 8;
    if (non_digits(word) != 0) return false;
  }
  value = static_cast<double>(static_cast<std::int64_t>(value_of(word))) / exact_tens[decimals];
  return true;
}

/// Takes an ending such as `e-05` off a number, and gives its value.
inline int take_exponent(const char*& end, std::size_t& length) {
  if ((end[-4] | ' ') != 'e' || (end[-3] != '-' && end[-3] != '+')) return 0;
  const Word digits = word_before(end, 2, 0);
  if (non_digits(digits) != 0) return 0;
  end -= 4;
  length -= 4;
  return (end[1] == '-' ? -1 : 1) * static_cast<int>(value_of(digits));
}

/// More than eight characters: digits alone, or with a mark among the first eight.
inline bool read_long(const char* end, std::size_t length, char mark, double& value) {
  const char* const first = end - length;
  const int exponent = take_exponent(end, length);
  const Word head = word_at(first);
  std::uint64_t units = 0;
  std::size_t tail = length;
  std::size_t decimals = 0;
  if (const Word others = non_digits(head)) {
    const std::size_t place = std::countr_zero(others) / 8;
    if (place == 0 || place >= length || first[place] != mark) return false;
    units = value_of(head << (64 - 8 * place));
    tail = decimals = length - place - 1;
  }
  decimals -= exponent;
  if (tail > 24 || decimals > most_decimals || (units != 0 && length > most_digits + 1)) return false;

  const std::array words{word_before(end, tail, 0), word_before(end, tail, 1), word_before(end, tail, 2)};
  const std::uint64_t top = value_of(words[2]);
  if ((non_digits(words[0]) | non_digits(words[1]) | non_digits(words[2])) != 0 || top >= 1000) return false;
  const std::uint64_t digits = units * whole_tens[tail < most_digits ? tail : most_digits] +
                               top * whole_tens[16] + value_of(words[1]) * whole_tens[8] + value_of(words[0]);
  return divide(digits, decimals, value);
}

}  // namespace decimal

/// `read_decimal` may look at this many bytes before its text, and uses none of them.
constexpr std::size_t decimal_margin = 24;

/// False if `text` is not a number, or is one of the rarer kinds.
inline bool read_decimal(std::string_view text, char mark, double& value) {
  if (text.empty()) return false;
  const std::uint64_t is_negative = text.front() == '-' ? 1 : 0;
  const std::size_t length = text.size() - is_negative;
  const char* const end = text.data() + text.size();
  const bool is_read = length <= 8 ? length > 0 && decimal::read_short(end, length, mark, value)
                                   : decimal::read_long(end, length, mark, value);
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | is_negative << 63);
  return is_read;
}

}  // namespace bmi::data
