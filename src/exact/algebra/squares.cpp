#include "exact/algebra/squares.hpp"

#include <cmath>

#include "graph/traverse.hpp"
#include "linear/affine_rows.hpp"
#include "linear/fewer_rows.hpp"

namespace bmi::exact {
namespace {

/// Up to this many entries the rows are kept as they are, and the solution is refined against them.
constexpr std::size_t most_entries_kept = 100'000;

/// Adds -precision × scale × (offset + entries)² / 2.
void add_square(double offset, std::span<const Entry> entries, double precision, Scale scale,
                Statistics& statistics) {
  if (entries.empty()) {
    if (scale.exponent != 0)
      statistics.kernels[scale.column].add_power(0.5 * precision * offset * offset, scale.exponent);
  } else if (entries.size() == 1 && scale.exponent == 0) {
    const auto [column, coefficient] = entries[0];
    statistics.kernels[column].add_square(precision * coefficient * coefficient, -offset / coefficient);
  } else {
    statistics.squares.rows.add(offset, entries);
    statistics.squares.precisions.push_back(precision);
    statistics.squares.scales.push_back(scale);
  }
}

}  // namespace

bool add_squares(Expr residual, const Factors& factors, std::span<const double> weights,
                 const Unknowns& unknowns, Statistics& statistics) {
  const std::vector<Expr> inputs = graph::inputs_of(residual);
  const std::optional<linear::AffineRows> rows = linear::AffineRows::of(residual, inputs);
  if (!rows) return false;
  const std::vector<Column> columns = unknowns.columns_of(inputs);

  const auto factor_of = [&](std::size_t i) { return factors.multiples.size() == 1 ? 0 : i; };
  const auto precision_of = [&](std::size_t i) {
    const double multiple = factors.multiples[factor_of(i)];
    return -2 * weights[i] * multiple * multiple;
  };
  std::vector<Entry> entries;
  const auto add = [&](const linear::Row& row, std::int32_t kind, double precision) {
    entries.clear();
    for (const auto [column, coefficient] : row.entries) {
      if (coefficient != 0) entries.push_back({columns[column], coefficient});
    }
    add_square(row.offset, entries, precision, factors.scales[kind], statistics);
  };

  const std::size_t widest = rows->widest();
  const bool is_stored = widest > 1 || factors.scales != std::vector{Scale()};
  if (is_stored && rows->size() * widest > most_entries_kept) {
    const auto weighted_row = [&](std::size_t i, linear::Row& row) {
      if (weights[i] == 0) {
        row = {};
      } else {
        rows->read(i, row);
        row.multiply_by(std::sqrt(precision_of(i)));
      }
      return factors.kinds[factor_of(i)];
    };
    const auto keep = [&](const linear::Row& row, std::int32_t kind) { add(row, kind, 1); };
    if (linear::fewer_rows(rows->size(), factors.scales.size(), weighted_row, keep)) {
      statistics.squares.compressed_rows += rows->size();
      return true;
    }
  }
  linear::Row row;
  for (std::size_t i = 0; i < rows->size(); ++i) {
    if (weights[i] == 0) continue;
    rows->read(i, row);
    add(row, factors.kinds[factor_of(i)], precision_of(i));
  }
  return true;
}

}  // namespace bmi::exact
