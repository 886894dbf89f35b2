#include "data/cell_column.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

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
  if (text == header) return "this row repeats the header; remove it";
  if (text.ends_with('%')) return "write percentages as plain numbers, such as 0.25 or 25";
  const std::string_view unsigned_text = text.substr(text.starts_with('-') ? 1 : 0);
  if (is_digits_and(unsigned_text, ".,'_ \u00A0\u202F\u2009’"))
    return "write numbers without thousands separators";
  if (text.starts_with("–") || text.starts_with("—")) return "write a minus as '-', not as a dash";
  if (!is_digits_and(text, "+-.") && is_digits_and(text, "+-.eE")) {
    return "numbers run from about 1e-308 to 1e308 in size";
  }
  if (text.find_first_of("0123456789") != std::string_view::npos) {
    return "write the number alone, without units or other marks";
  }
  return "correct the cell, leave it empty if it is missing, or use the column as labels, as in 'a[group]'";
}

/// The places of the levels in sorted order.
Positions sorted_order(const Labels& labels) {
  const bool by_value = std::ranges::none_of(labels.numbers, [](double x) { return std::isnan(x); });
  Positions order(labels.levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::int32_t a, std::int32_t b) {
    if (by_value && labels.numbers[a] != labels.numbers[b]) return labels.numbers[a] < labels.numbers[b];
    return labels.levels[a] < labels.levels[b];
  });
  return order;
}

}  // namespace

Values CellColumn::numbers() const {
  std::call_once(numbers_once_, [this] { convert_to_numbers(); });
  return numbers_;
}

Labels CellColumn::labels() const {
  std::call_once(labels_once_, [this] { convert_to_labels(); });
  return labels_;
}

Diagnostic CellColumn::why_not_numbers() const {
  ensure(!numbers(), "only a column that is not numbers is asked why");
  std::string scratch;
  const Cell fault = cell(first_non_number_, scratch);
  const bool is_ambiguous = looks_numeric(fault.text) && might_be_thousands(fault.text);
  return {.where = locate(first_non_number_),
          .message = format("{} holds {}, which {}", in_quotes(header_), in_quotes(fault.text),
                            is_ambiguous ? "can be read as two different numbers" : "is not a number"),
          .hint = how_to_mend(fault, header_, decimal_mark())};
}

void CellColumn::convert_to_numbers() const {
  const char mark = decimal_mark();
  const std::size_t size = size_of(shape_);
  std::vector<double> values;
  values.reserve(size);
  std::string scratch;
  for (std::size_t i = 0; i < size; ++i) {
    const auto [text, kind] = cell(i, scratch);
    if (kind == Cell::Kind::missing) {
      values.push_back(not_a_number);
    } else if (const std::optional<double> value = read_number(text, mark);
               value && kind == Cell::Kind::value) {
      values.push_back(*value);
    } else {
      first_non_number_ = i;
      return;
    }
  }
  numbers_ = std::make_shared<const std::vector<double>>(std::move(values));
}

void CellColumn::convert_to_labels() const {
  const char mark = decimal_mark();
  Labels seen{.codes = Positions(size_of(shape_), -1)};
  std::unordered_map<std::string, std::int32_t, TextHash, std::equal_to<>> code_of;
  std::string scratch;
  for (std::size_t i = 0; i < seen.codes.size(); ++i) {
    const auto [text, kind] = cell(i, scratch);
    if (kind == Cell::Kind::missing) continue;
    auto known = code_of.find(text);
    if (known == code_of.end()) {
      known = code_of.emplace(text, static_cast<std::int32_t>(seen.levels.size())).first;
      seen.levels.emplace_back(text);
      seen.numbers.push_back(read_number(text, mark).value_or(not_a_number));
    }
    seen.codes[i] = known->second;
  }

  Labels sorted{.codes = std::move(seen.codes)};
  Positions rank(seen.levels.size());
  for (const std::int32_t level : sorted_order(seen)) {
    rank[level] = static_cast<std::int32_t>(sorted.levels.size());
    sorted.levels.push_back(std::move(seen.levels[level]));
    sorted.numbers.push_back(seen.numbers[level]);
  }
  for (std::int32_t& code : sorted.codes) {
    if (code >= 0) code = rank[code];
  }
  labels_ = std::move(sorted);
}

}  // namespace bmi::data
