#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string_view>

// These run once for each cell of a table, so they are inline and return their number through a reference.
namespace bmi::data {

/// Reads the commonest kind of cell, such as `-12.75`, and declines every other. Up to 15 digits and a power
/// of ten are both exact as doubles, so their quotient is correctly rounded (Clinger 1990).
inline bool read_short_decimal(std::string_view text, char mark, double& value) {
  static constexpr std::array<double, 16> powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array<double, 2> signs = {1, -1};
  if (text.empty()) return false;
  const std::size_t is_negative = text.front() == '-' ? 1 : 0;
  text.remove_prefix(is_negative);
  if (text.size() >= powers.size()) return false;

  std::int64_t digits = 0;
  std::size_t at = 0;
  const auto read_digits = [&] {
    const std::size_t first = at;
    for (; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++at)
      digits = digits * 10 + (text[at] - '0');
    return at - first;
  };
  if (read_digits() == 0) return false;
  std::size_t decimals = 0;
  if (at < text.size() && text[at] == mark) {
    ++at;
    decimals = read_digits();
  }
  value = signs[is_negative] * static_cast<double>(digits) / powers[decimals];
  return at == text.size();
}

/// Reads a number that needs no rewriting first. It declines NaN.
inline bool read_plain_number(std::string_view text, char mark, double& value) {
  if (read_short_decimal(text, mark, value)) return true;
  if (mark != '.') return false;
  const char* const end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  return fault == std::errc() && stop == end && !std::isnan(value);
}

}  // namespace bmi::data
