#include "output/text/figures.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/format.hpp"
#include "output/text/decimals.hpp"

namespace bmi::output {
namespace {

constexpr int most_digits = std::numeric_limits<double>::digits10 + 1;

bool is_count(double value) { return std::abs(value) <= 0x1p53 && value == std::trunc(value); }

/// "3.1e-05" as "3.1e-5", and "2e+21" as "2e21".
std::string with_short_exponent(const std::string& number) {
  const std::size_t e = number.find('e');
  if (e == std::string::npos) return number;
  return format("{}e{}", number.substr(0, e), std::stoi(number.substr(e + 1)));
}

std::string not_finite(double value) { return std::isnan(value) ? "-" : format("{}", value); }

}  // namespace

char* write_exact(char* out, double value) {
  if (is_count(value)) return std::to_chars(out, out + longest_exact, static_cast<std::int64_t>(value)).ptr;
  if (1e-3 <= std::abs(value) && std::abs(value) < 0x1p52) return write_fraction(out, value);
  return std::to_chars(out, out + longest_exact, value).ptr;
}

std::string exact(double value) {
  char text[longest_exact];
  return {text, write_exact(text, value)};
}

int leading_place(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

std::string rounded(double value, int place) {
  if (!std::isfinite(value)) return not_finite(value);
  const bool vanishes = value == 0 || std::log10(std::abs(value)) + std::log10(2.0) <= place;
  if (vanishes) return -6 <= place && place < 0 ? format("{:.{}f}", 0.0, -place) : "0";

  const int first = leading_place(value);
  place = std::max(place, first - most_digits + 1);
  if ((first < -4 && place < -6) || place > 4) {
    if (first < place) return format("{}1e{}", value < 0 ? "-" : "", place);
    return with_short_exponent(format("{:.{}e}", value, first - place));
  }
  if (place <= 0) return format("{:.{}f}", value, -place);
  const double unit = std::pow(10.0, place);
  return format("{:.0f}", std::round(value / unit) * unit);
}

std::string significant(double value, int digits) {
  if (!std::isfinite(value)) return not_finite(value);
  if (value == 0) return "0";
  // Rounding can carry into a new first digit: 0.0996 is 0.10, not 0.100.
  const std::string scientific = format("{:.{}e}", value, digits - 1);
  return rounded(value, std::stoi(scientific.substr(scientific.find('e') + 1)) - digits + 1);
}

std::string plain(double value, int digits) {
  if (!std::isfinite(value)) return not_finite(value);
  return is_count(value) ? exact(value) : with_short_exponent(format("{:.{}g}", value, digits));
}

int meaningful_place(double spread, double error) {
  const int third = leading_place(spread) - 2;
  return error > 0 && std::isfinite(error) && leading_place(error) > third ? third + 1 : third;
}

std::string probability(double value, double error) {
  if (!(0 < value && value < 1)) return plain(value, 4);
  const int place = error > 0 && std::isfinite(error) ? std::clamp(leading_place(error), -4, -2) : -4;
  return rounded(value, std::min(place, leading_place(std::min(value, 1 - value)) - 1));
}

}  // namespace bmi::output
