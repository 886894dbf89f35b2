#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

// Reads the commonest cells, such as `-12.75` or `0.30000000000000004`, sixteen digits at a time and
// correctly rounded. `std::from_chars`, which reads the rest, is three times slower, because it must branch
// to find where a number ends. All this runs once for each cell of a table, so it is inline.

namespace bmi::data {

/// `read_decimal` may look at this many bytes before its text, and uses none of them.
constexpr std::size_t decimal_margin = 32;

#if defined(__SSE2__)
namespace decimal {

__extension__ using Wide = unsigned __int128;

constexpr std::size_t longest = 32;
constexpr std::size_t most_decimals = 27;  // 5^27 is the last power that fits a word.

template <typename T, std::size_t count>
constexpr std::array<T, count> powers_of(T base) {
  std::array<T, count> powers{1};
  for (std::size_t k = 1; k < count; ++k) powers[k] = powers[k - 1] * base;
  return powers;
}

/// 1, -1, 10, -10 and so on, so that a division also gives a number its sign.
inline constexpr auto signed_tens = [] {
  std::array<double, 32> all{1, -1};
  for (std::size_t k = 2; k < all.size(); ++k) all[k] = 10 * all[k - 2];
  return all;
}();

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

inline __m128i load(const char* from) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)); }

/// A mask for the last `count` characters of a text, over the 16 that start `back` before its end.
inline __m128i last_characters(std::size_t count, std::size_t back) {
  static constexpr auto ramp = [] {
    std::array<char, 2 * longest> bytes{};
    for (std::size_t i = longest; i < bytes.size(); ++i) bytes[i] = -1;
    return bytes;
  }();
  return load(&ramp[longest + count - back]);
}

/// The text of a number, less its sign and any exponent, that fits in `reach` bytes.
template <std::size_t reach>
class Digits {
 public:
  Digits(const char* end, std::size_t length, char mark) : end_(end), count_(length), unmoved_(length) {
    std::uint64_t marks = 0;
#pragma GCC unroll 2
    for (std::size_t back = 16; back <= reach; back += 16)
      marks = marks << 16U | _mm_movemask_epi8(_mm_cmpeq_epi8(load(end - back), _mm_set1_epi8(mark)));
    marks >>= reach - length;
    if (marks == 0) return;
    --count_;
    decimals_ = unmoved_ = count_ - std::countr_zero(marks);
  }

  std::size_t decimals() const { return decimals_; }

  /// The 16 digits that start `back` before the end, once the mark is closed up, as two numbers of 8.
  __m128i eights(std::size_t back) {
    const __m128i stays = last_characters(unmoved_, back);
    const __m128i text = (stays & load(end_ - back)) | (~stays & load(end_ - back - 1));
    const __m128i ones = (text ^ _mm_set1_epi8('0')) & last_characters(count_, back);
    others_ |= _mm_movemask_epi8(_mm_adds_epu8(ones, _mm_set1_epi8(0x80 - 10)));
    const __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(ones, _mm_set1_epi16(10 << 8 | 1)), 8);
    const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    return _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
  }

  /// The same as one number.
  std::uint64_t value(std::size_t back) {
    const auto both = static_cast<std::uint64_t>(eights(back)[0]);
    return (both & 0xFFFFFFFF) * 100'000'000 + (both >> 32U);
  }

  /// Whether there are some, and all that have been read are digits.
  bool are_digits() const { return others_ == 0 && count_ > 0; }

 private:
  const char* end_;
  std::size_t count_;
  std::size_t unmoved_;
  std::size_t decimals_ = 0;
  int others_ = 0;
};

/// With a mark, the digits and the power of ten are both exact, so there is one rounding (Clinger 1990).
/// Without one, only the sum is rounded, since 8 digits times 10^8 are exact too.
inline bool read_short(const char* end, std::size_t length, char mark, std::size_t is_negative,
                       double& value) {
  Digits<16> digits(end, length, mark);
  const __m128d halves = _mm_cvtepi32_pd(digits.eights(16));
  value = (halves[0] * 1e8 + halves[1]) / signed_tens[2 * digits.decimals() + is_negative];
  return digits.are_digits();
}

/// Up to 19 digits, after any zeros.
[[gnu::always_inline]] inline bool read_long(const char* end, std::size_t length, char mark, int exponent,
                                             double& value) {
  if (length > longest) return false;
  Digits<longest> digits(end, length, mark);
  const std::uint64_t high = digits.value(32);
  const std::uint64_t low = digits.value(16);
  const std::size_t decimals = digits.decimals() - exponent;
  return digits.are_digits() && high < 1000 && decimals <= most_decimals &&
         divide(high * 10'000'000'000'000'000 + low, decimals, value);
}

/// A number that ends like `e-05`.
inline bool read_scientific(const char* end, std::size_t length, char mark, double& value) {
  if (length <= 4 || (end[-4] | ' ') != 'e' || (end[-3] != '-' && end[-3] != '+')) return false;
  const auto tens = static_cast<unsigned char>(end[-2] - '0');
  const auto ones = static_cast<unsigned char>(end[-1] - '0');
  const int exponent = (end[-3] == '-' ? -1 : 1) * (10 * tens + ones);
  return tens < 10 && ones < 10 && read_long(end - 4, length - 4, mark, exponent, value);
}

}  // namespace decimal

/// False if `text` is not a number, or is one of the rarer kinds.
[[gnu::always_inline]] inline bool read_decimal(std::string_view text, char mark, double& value) {
  if (text.empty()) return false;
  const std::uint64_t is_negative = text.front() == '-' ? 1 : 0;
  const std::size_t length = text.size() - is_negative;
  const char* const end = text.data() + text.size();
  if (length <= 16 && decimal::read_short(end, length, mark, is_negative, value)) return true;
  const bool is_fixed = length > 16 && decimal::read_long(end, length, mark, 0, value);
  if (!is_fixed && !decimal::read_scientific(end, length, mark, value)) return false;
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | is_negative << 63U);
  return true;
}
#else
inline bool read_decimal(std::string_view, char, double&) { return false; }
#endif

}  // namespace bmi::data
