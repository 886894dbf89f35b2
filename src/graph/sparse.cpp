#include "graph/sparse.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "graph/build.hpp"
#include "graph/scan.hpp"

namespace bmi::graph {
namespace {

Sparse with_pattern(Pattern pattern, Expr values) {
  return {std::make_shared<const Pattern>(std::move(pattern)), values};
}

}  // namespace

Positions Pattern::rows() const {
  Positions result(columns.size());
  for (std::size_t row = 0; row < row_count(); ++row) {
    std::fill_n(result.begin() + starts[row], length_of(row), position(row));
  }
  return result;
}

Sparse sparse_identity(Graph& graph, std::size_t count, std::size_t first_column) {
  return with_pattern({tabulate(count + 1, [](std::size_t i) { return i; }),
                       tabulate(count, [&](std::size_t i) { return first_column + i; })},
                      filled(graph, 1, {count}));
}

Sparse sparse_from_entries(std::size_t row_count, const Positions& rows, const Positions& columns,
                           Expr values) {
  Positions ends(row_count + 1);
  for (const std::int32_t row : rows) ++ends[index(row) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Positions order(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) order[index(ends[index(rows[k])]++)] = position(k);

  Pattern pattern{.starts = {0}};
  Positions places(rows.size());
  const auto column_of = [&](std::int32_t entry) { return columns[index(entry)]; };
  for (std::size_t row = 0; row < row_count; ++row) {
    const std::span entries(order.begin() + (row == 0 ? 0 : ends[row - 1]), order.begin() + ends[row]);
    if (!std::ranges::is_sorted(entries, {}, column_of)) std::ranges::sort(entries, {}, column_of);
    std::int32_t previous = -1;
    for (const std::int32_t entry : entries) {
      if (column_of(entry) != previous) pattern.columns.push_back(previous = column_of(entry));
      places[index(entry)] = position(pattern.columns.size() - 1);
    }
    pattern.starts.push_back(position(pattern.columns.size()));
  }
  const Expr summed = scatter_add(values, std::move(places), {pattern.columns.size()});
  return with_pattern(std::move(pattern), summed);
}

std::optional<Sparse> take_rows(const Sparse& a, const Positions& rows, std::size_t max_entries) {
  const Pattern& from = *a.pattern;
  std::size_t count = 0;
  for (const std::int32_t row : rows) count += from.length_of(index(row));
  if (count > max_entries) return std::nullopt;

  Pattern pattern{.starts = {0}};
  Positions entries;
  pattern.starts.reserve(rows.size() + 1);
  pattern.columns.reserve(count);
  entries.reserve(count);
  for (const std::int32_t row : rows) {
    for (std::int32_t entry = from.starts[index(row)]; entry < from.starts[index(row) + 1]; ++entry) {
      entries.push_back(entry);
      pattern.columns.push_back(from.columns[index(entry)]);
    }
    pattern.starts.push_back(position(entries.size()));
  }
  return with_pattern(std::move(pattern), gather(a.values, std::move(entries), {count}));
}

Sparse scale_rows(const Sparse& a, Expr factors) {
  if (factors->op == Op::broadcast) factors = factors->args[0];
  if (!is_scalar(factors)) factors = gather(factors, a.pattern->rows(), a.values->shape);
  return {a.pattern, chain(a.values, factors)};
}

std::optional<Sparse> scan_columns(const Sparse& a, Expr y, std::size_t max_entries) {
  const Positions& targets = *y->positions;
  const Positions& sources = *y->columns;
  const Positions rows = a.pattern->rows();

  // A row comes to have every column of the rows that it reads.
  std::vector<Positions> reached(y->size);
  for (std::size_t k = 0; k < rows.size(); ++k) reached[index(rows[k])].push_back(a.pattern->columns[k]);
  std::size_t work = 0;
  for (std::size_t k = 0; k < targets.size(); ++k) {
    Positions both;
    std::ranges::set_union(reached[index(targets[k])], reached[index(sources[k])], std::back_inserter(both));
    work += both.size();
    if (work > max_entries) return std::nullopt;
    reached[index(targets[k])] = std::move(both);
  }

  Pattern pattern{.starts = {0}};
  for (const Positions& columns : reached) {
    pattern.columns.insert(pattern.columns.end(), columns.begin(), columns.end());
    pattern.starts.push_back(position(pattern.columns.size()));
  }
  const auto entry_at = [&](std::int32_t row, std::int32_t column) {
    const Positions& columns = reached[index(row)];
    return pattern.starts[index(row)] +
           static_cast<std::int32_t>(std::ranges::lower_bound(columns, column) - columns.begin());
  };

  Positions written;
  Positions read;
  Positions updates;
  for (std::size_t k = 0; k < targets.size(); ++k) {
    for (const std::int32_t column : reached[index(sources[k])]) {
      written.push_back(entry_at(targets[k], column));
      read.push_back(entry_at(sources[k], column));
      updates.push_back(position(k));
    }
  }
  const auto first_place = [&](std::size_t k) { return index(entry_at(rows[k], a.pattern->columns[k])); };
  const Expr start = scatter_add(a.values, tabulate(rows.size(), first_place), {pattern.columns.size()});
  const Expr coefficients = gather(y->args[1], updates, {updates.size()});
  return with_pattern(std::move(pattern),
                      linear_scan(start, coefficients, std::move(written), std::move(read)));
}

}  // namespace bmi::graph
