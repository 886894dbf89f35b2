#include "data/cell.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/spelling.hpp"
#include "data/decimal.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

constexpr std::string_view typographic_minus = "\u2212";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Reads a number that needs no rewriting first. It declines NaN.
bool read_plain_number(std::string_view text, char mark, double& value) {
  if (std::array<char, 2 * decimal_margin> padded{}; text.size() <= decimal_margin) {
    std::ranges::copy(text, &padded[decimal_margin]);
    if (read_decimal({&padded[decimal_margin], text.size()}, mark, value)) return true;
  }
  if (mark != '.') return false;
  const char* const end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  return fault == std::errc() && stop == end && !std::isnan(value);
}

/// The spellings that `from_chars` does not take.
std::optional<double> read_respelt(std::string_view text, char mark) {
  constexpr std::size_t longest_number = 1000;
  if (text.size() > longest_number) return std::nullopt;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain = lower_case(text);
  if (plain == "true") return 1;
  if (plain == "false") return 0;
  if (mark == ',') {
    if (plain.find('.') != std::string::npos) return std::nullopt;
    std::ranges::replace(plain, ',', '.');
  }
  for (std::size_t at = 0; (at = plain.find(typographic_minus, at)) != std::string::npos;) {
    plain.erase(at + 1, typographic_minus.size() - 1)[at] = '-';
  }
  if (double value = 0; read_plain_number(plain, '.', value)) return value;
  return std::nullopt;
}

}  // namespace

std::optional<double> read_number(std::string_view text, char mark) {
  if (double value = 0; read_plain_number(text, mark, value)) return value;
  return read_respelt(text, mark);
}

std::optional<double> number_in(const Cell& cell, char mark) {
  if (cell.kind == Cell::Kind::missing) return std::numeric_limits<double>::quiet_NaN();
  return cell.kind == Cell::Kind::value ? read_number(cell.text, mark) : std::nullopt;
}

bool looks_numeric(std::string_view text) { return read_number(text, '.') || read_number(text, ','); }

bool might_be_thousands(std::string_view text) {
  text.remove_prefix(std::ranges::find_if(text, is_digit) - text.begin());
  const std::size_t mark = text.find_first_of(".,");
  return mark >= 1 && mark <= 3 && text[0] != '0' && text.size() == mark + 4 &&
         std::ranges::count_if(text, is_digit) == std::ssize(text) - 1;
}

MissingWords::MissingWords(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    words_.emplace_back(trimmed(word));
    if (double number = 0; read_plain_number(words_.back(), '.', number)) numbers_.push_back(number);
  }
}

Cell MissingWords::classify(std::string_view text, bool is_quoted) const {
  if (text.empty()) return {text, Cell::Kind::missing};
  if (contains(text)) return {text, is_quoted ? Cell::Kind::label : Cell::Kind::missing};
  return {text};
}

bool MissingWords::contains(std::string_view text) const {
  for (const std::string& word : words_) {
    if (word.size() == text.size() && word[0] == text[0] && word == text) return true;
  }
  if (numbers_.empty()) return false;
  std::optional<double> number = read_number(text, '.');
  if (!number) number = read_number(text, ',');
  return number && is_code(*number);
}

}  // namespace bmi::data
