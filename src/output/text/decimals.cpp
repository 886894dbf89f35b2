#include "output/text/decimals.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace bmi::output {
namespace {

using Word = std::uint64_t;

constexpr int most_units = 16;
constexpr int most_decimals = 19;
constexpr Word zeros = 0x3030303030303030;

constexpr auto tens = [] {
  std::array<Word, most_decimals + 1> powers{1};
  for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = 10 * powers[k - 1];
  return powers;
}();

/// The eight digits of each of four numbers, one a byte. It halves all of them three times.
std::array<Word, 4> digits_of(Word a, Word b, Word c, Word d) {
  static_assert(std::endian::native == std::endian::little);
  using Eights __attribute__((vector_size(16))) = std::uint32_t;
  using Parts __attribute__((vector_size(16))) = std::uint16_t;
  using Pair __attribute__((vector_size(16))) = Word;
  const auto eights = std::bit_cast<Eights>(Pair{a | b << 32, c | d << 32});
  const Eights upper = eights / 10000;
  const Parts fours = std::bit_cast<Parts>(upper | eights << 16) - std::bit_cast<Parts>(upper << 16) * 10000;
  const Parts hundreds = fours / 100;
  const Parts rest = fours - 100 * hundreds;
  const auto split = [](Parts twos) {
    const Parts leads = twos * 103 >> 10;
    return std::bit_cast<Pair>(leads | (twos - 10 * leads) << 8);
  };
  const Pair first = split(__builtin_shufflevector(hundreds, rest, 0, 8, 1, 9, 2, 10, 3, 11));
  const Pair last = split(__builtin_shufflevector(hundreds, rest, 4, 12, 5, 13, 6, 14, 7, 15));
  return {first[0], first[1], last[0], last[1]};
}

void put(char* out, Word digits) {
  digits |= zeros;
  std::memcpy(out, &digits, sizeof digits);
}

/// The shortest decimal within half a step of `fraction` / 2^64, which has `bits` binary places, times 10^19.
/// With k places, where 10^-k is just under the step, the nearest decimal is always close enough, and at most
/// one with fewer places is (Giulietti 2020, "The Schubfach way to render doubles").
Word shortest_decimals(Word fraction, int bits) {
  __extension__ using Wide = unsigned __int128;
  const int places = bits * 1233 >> 12;  // k - 1, as 1233 / 4096 is about log10(2).
  const Wide scaled = static_cast<Wide>(fraction) * tens[places];
  const auto rest = static_cast<Word>(scaled);
  const Word half_step = tens[places] << (63 - bits);

  const Wide last = static_cast<Wide>(rest) * 10;
  const auto nearest = static_cast<Word>((last + (~Word{0} >> 1) + (last >> 64 & 1)) >> 64);  // Ties to even.
  // Masks, since each case is too common to predict.
  const Word rounds_down = -static_cast<Word>(rest < half_step);
  const Word rounds_up = -static_cast<Word>(~rest < half_step);
  const Word digit = (nearest & ~(rounds_down | rounds_up)) | (10 & rounds_up);
  return (10 * static_cast<Word>(scaled >> 64) + digit) * tens[most_decimals - 1 - places];
}

}  // namespace

char* write_fraction(char* out, double value) {
  *out = '-';
  out += value < 0 ? 1 : 0;
  const auto word = std::bit_cast<Word>(std::abs(value));
  const Word significand = (word & ((Word{1} << 52) - 1)) | Word{1} << 52;
  const int bits = 1075 - static_cast<int>(word >> 52);
  const Word units = significand >> bits;
  const Word decimals = shortest_decimals(significand << (64 - bits), bits);
  const Word leading = decimals / tens[8];
  const Word three = decimals / tens[16];
  const auto [whole, first, second, third] = digits_of(
      static_cast<std::uint32_t>(units), three, leading - three * tens[8], decimals - leading * tens[8]);

  // Every place is written, wanted or not, so that nothing branches on the length.
  if (units < tens[8]) {
    const int leading_zeros = std::countr_zero(whole | Word{1} << 56) / 8;
    put(out, whole >> 8 * leading_zeros);
    out += 8 - leading_zeros;
  } else {
    out = std::to_chars(out, out + most_units, units).ptr;
  }
  *out++ = '.';
  put(out, first >> 40);
  put(out + 3, second);
  put(out + 11, third);
  if (third != 0) return out + 19 - std::countl_zero(third) / 8;
  if (second != 0) return out + 11 - std::countl_zero(second) / 8;
  return out + 3 - std::countl_zero(first) / 8;
}

}  // namespace bmi::output
