#include "data/cell_column.hpp"

#include "base/diagnostic.hpp"
#include "data/advice.hpp"
#include "data/levels.hpp"
#include "data/text.hpp"

namespace bmi::data {

const Numbers& CellColumn::as_numbers() const {
  std::call_once(numbers_once_, [this] { numbers_ = find_numbers(); });
  return numbers_;
}

Labels CellColumn::labels() const {
  std::call_once(labels_once_, [this] { labels_ = find_labels(); });
  return labels_;
}

Numbers CellColumn::find_numbers() const {
  std::vector<double> values(size_of(shape_));
  std::string scratch;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<double> number = number_in(cell(i, scratch), '.');
    if (!number) return {.first_non_number = i};
    values[i] = *number;
  }
  return {share(std::move(values))};
}

Labels CellColumn::find_labels() const {
  Spellings spellings{.codes = Positions(size_of(shape_))};
  std::string scratch;
  for (std::size_t i = 0; i < spellings.codes.size(); ++i) {
    const auto [text, kind] = cell(i, scratch);
    spellings.codes[i] = spellings.distinct.number_of(kind == Cell::Kind::missing ? "" : text);
  }
  const auto meaning = [](std::string_view text, std::string&) {
    return Cell{text, text.empty() ? Cell::Kind::missing : Cell::Kind::value};
  };
  return labels_from(std::move(spellings), meaning, '.');
}

Diagnostic CellColumn::why_not_numbers() const {
  ensure(!numbers(), "only a column that is not numbers is asked why");
  const std::size_t element = as_numbers().first_non_number;
  std::string scratch;
  const Cell fault = cell(element, scratch);
  const bool is_ambiguous = looks_numeric(fault.text) && might_be_thousands(fault.text);
  std::string hint = how_to_mend(fault, header_, as_numbers().mark);
  if (table() && element == 0 && !looks_numeric(fault.text) && shape_[0] > 1) {
    std::string other;
    if (looks_numeric(cell(1, other).text)) hint += "; if this row gives the units, start it with '# '";
  }
  return {.where = locate(element),
          .message = format("{} holds {}, which {}", in_quotes(header_), in_quotes(fault.text),
                            is_ambiguous ? "can be read as two different numbers" : "is not a number"),
          .hint = std::move(hint)};
}

}  // namespace bmi::data
