#include "data/cell_column.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <thread>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "base/parallel.hpp"
#include "data/advice.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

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
  return convert_to_numbers(size_of(shape_)) ? conversion_.values : nullptr;
}

void CellColumn::convert_together(std::span<const ColumnPtr> columns, int threads) {
  std::vector<const CellColumn*> in_tables;
  std::size_t cells = 0;
  for (const ColumnPtr& column : columns) {
    if (!column->table()) continue;
    in_tables.push_back(&dynamic_cast<const CellColumn&>(*column));
    cells += column->shape()[0];
  }
  if (cells == 0) return;
  // Every task reads the text again, so there are few, each with a run of neighbouring columns.
  constexpr std::size_t cells_worth_a_thread = 250'000;
  const std::size_t cores = threads > 0 ? threads : std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t tasks = std::min({cores, in_tables.size(), cells / cells_worth_a_thread + 1});
  const auto boundary = [&](std::size_t task) { return in_tables.begin() + task * in_tables.size() / tasks; };
  parallel_for(tasks, static_cast<int>(cores),
               [&](std::size_t task) { convert_by_blocks({boundary(task), boundary(task + 1)}); });
}

void CellColumn::convert_by_blocks(std::vector<const CellColumn*> unfinished) {
  constexpr std::size_t block_rows = 256;
  for (std::size_t rows = block_rows; !unfinished.empty(); rows += block_rows) {
    std::erase_if(unfinished, [&](const CellColumn* column) {
      const std::size_t size = column->shape_[0];
      return !column->convert_to_numbers(std::min(rows, size)) || rows >= size;
    });
  }
}

Labels CellColumn::labels() const {
  std::call_once(labels_once_, [this] { convert_to_labels(); });
  return labels_;
}

Diagnostic CellColumn::why_not_numbers() const {
  ensure(!numbers(), "only a column that is not numbers is asked why");
  const std::size_t element = *conversion_.first_non_number;
  std::string scratch;
  const Cell fault = cell(element, scratch);
  const bool is_ambiguous = looks_numeric(fault.text) && might_be_thousands(fault.text);
  std::string hint = how_to_mend(fault, header_, conversion_.mark);
  if (table() && element == 0 && !looks_numeric(fault.text) && shape_[0] > 1) {
    std::string other;
    if (looks_numeric(cell(1, other).text)) hint += "; if this row gives the units, start it with '# '";
  }
  return {.where = locate(element),
          .message = format("{} holds {}, which {}", in_quotes(header_), in_quotes(fault.text),
                            is_ambiguous ? "can be read as two different numbers" : "is not a number"),
          .hint = std::move(hint)};
}

bool CellColumn::convert_to_numbers(std::size_t count) const {
  const std::scoped_lock lock(conversion_mutex_);
  auto& [values, mark, first_non_number] = conversion_;
  if (!values) {
    mark = decimal_mark();
    values = std::make_shared<std::vector<double>>();
    values->reserve(size_of(shape_));
  }
  std::string scratch;
  while (!first_non_number && values->size() < count) {
    append_plain_numbers(*values, count, mark);
    if (values->size() == count) break;
    const auto [text, kind] = cell(values->size(), scratch);
    if (kind == Cell::Kind::missing) {
      values->push_back(not_a_number);
    } else if (const std::optional<double> value = read_number(text, mark);
               value && kind == Cell::Kind::value) {
      values->push_back(*value);
    } else {
      first_non_number = values->size();
      *values = std::vector<double>();
    }
  }
  return !first_non_number;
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
