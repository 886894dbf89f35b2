#include "data/csv/decimal_marks.hpp"

#include <algorithm>

namespace bmi::data {

void DecimalMarks::Seen::observe(std::string_view written) {
  const auto mark = std::ranges::find_if(written, [](char c) { return c == '.' || c == ','; });
  if (mark == written.end()) return;
  const std::string_view text = Field::of(written).text;
  const bool is_point = *mark == '.';
  bool& seen =
      might_be_thousands(text) ? (is_point ? doubtful_point : doubtful_comma) : (is_point ? point : comma);
  seen = seen || read_number(text, *mark);
}

std::vector<char> DecimalMarks::of(std::span<const std::size_t> columns) {
  std::vector<char> marks(columns.size(), '.');
  if (rows_.text().separator() == ',') return marks;
  std::vector<Seen> seen(columns.size());
  rows_.for_each_block(0, rows_.size(), [&](const Rows::Block& block) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      for (std::size_t row = 0; row < block.size() && !seen[k].is_settled(); ++row)
        seen[k].observe(block.written(row, columns[k]));
    }
    return !std::ranges::all_of(seen, &Seen::is_settled);
  });
  std::ranges::transform(seen, marks.begin(), [&](const Seen& own) { return decide(own); });
  return marks;
}

char DecimalMarks::decide(const Seen& own) {
  if (own.is_settled()) return own.point ? '.' : ',';
  if (!own.doubtful_comma && !own.doubtful_point) return '.';
  const Seen& all = in_all_columns();
  if (own.doubtful_comma) return all.comma && !all.point ? ',' : '.';
  // Semicolons come from the countries where a point separates thousands.
  return all.comma || (rows_.text().separator() == ';' && !all.point) ? ',' : '.';
}

const DecimalMarks::Seen& DecimalMarks::in_all_columns() {
  if (all_) return *all_;
  Seen& all = all_.emplace(Seen{});
  rows_.for_each_block(0, rows_.size(), [&](const Rows::Block& block) {
    for (std::size_t row = 0; row < block.size(); ++row) {
      for (std::size_t column = 0; column < rows_.width(); ++column) all.observe(block.written(row, column));
    }
    return true;
  });
  return all;
}

}  // namespace bmi::data
