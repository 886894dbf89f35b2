#include "target/tails/design.hpp"

#include <cmath>

namespace bmi::target {

Design::Design(const graph::Affine& form, Point coefficients, std::size_t column_count)
    : columns(form.columns), values(std::move(coefficients)), width(column_count) {
  for (std::size_t k = 0; k < form.rows.size(); ++k) {
    const auto number = static_cast<std::size_t>(form.rows[k]);
    if (rows.empty() || rows.back().number != number) rows.push_back({number, k, k});
    ++rows.back().end;
  }
}

Point Design::column_units() const {
  Point units(width);
  for (std::size_t k = 0; k < values.size(); ++k)
    units[columns[k]] = std::max(units[columns[k]], std::abs(values[k]));
  std::ranges::replace(units, 0.0, 1.0);
  return units;
}

Point Design::dense(Row row, const Point& units) const {
  Point full(width);
  for (std::size_t k = row.first; k < row.end; ++k) full[columns[k]] = values[k] / units[columns[k]];
  return full;
}

}  // namespace bmi::target
