#include "data/advice.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/spelling.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

bool is_digits_and(std::string_view text, std::string_view others) {
  return text.find_first_of("0123456789") != std::string_view::npos &&
         text.find_first_not_of(format("0123456789{}", others)) == std::string_view::npos;
}

bool seems_to_mean_missing(std::string_view text) {
  constexpr auto words =
      std::to_array<std::string_view>({"na", "n/a", "#n/a", "n.a.", "nan", "<na>", "null", "none", "missing",
                                       "-", "--", "–", "—", ".", "?", "\\n"});
  return std::ranges::find(words, lower_case(text)) != words.end();
}

}  // namespace

std::string how_to_mend(const Cell& cell, std::string_view header, char mark) {
  const std::string_view text = cell.text;
  if (cell.kind == Cell::Kind::label)
    return "in quotes it is a label; a missing value is left empty or unquoted";
  if (looks_numeric(text)) {
    if (might_be_thousands(text)) {
      return "the mark could separate thousands or decimals; write 1234 for the one or 1.2340 for the other";
    }
    return mark == ',' ? "other numbers here have a decimal comma; use one decimal mark throughout"
                       : "use a decimal point, or a decimal comma throughout a file that is separated by "
                         "semicolons or tabs";
  }
  if (seems_to_mean_missing(text)) {
    return format("if it marks a missing value, say so with --missing {}", in_quotes(text));
  }
  if (text.starts_with('#'))
    return "mend the spreadsheet's formula, or leave the cell empty if it is missing";
  if ((text.starts_with('(') && text.ends_with(')')) || text.ends_with('-')) {
    return "write a negative number with a minus in front";
  }
  if (text == header) return "this row repeats the header; remove it";
  if (text.ends_with('%')) return "write percentages as plain numbers, such as 0.25 or 25";
  const std::string_view unsigned_text = text.substr(text.starts_with('-') ? 1 : 0);
  if (is_digits_and(unsigned_text, ".,'_ \u00A0\u202F\u2009’"))
    return "write numbers without thousands separators";
  if (is_digits_and(text, "-/:. TZ") && std::ranges::count(text, '-') + std::ranges::count(text, '/') == 2)
    return "a date is a label; for arithmetic, add a column that counts days, or use rows(…) for the row "
           "number";
  if (text.starts_with("–") || text.starts_with("—")) return "write a minus as '-', not as a dash";
  if (!is_digits_and(text, "+-.") && is_digits_and(text, "+-.eE")) {
    return "numbers run from about 1e-308 to 1e308 in size";
  }
  if (text.find_first_of("0123456789") != std::string_view::npos) {
    return "write the number alone, without units or other marks";
  }
  return "write it with the digits 0 to 9, leave it empty if it is missing, or use the column as labels";
}

}  // namespace bmi::data
