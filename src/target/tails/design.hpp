#pragma once

#include "graph/affine.hpp"
#include "target/flat.hpp"

namespace bmi::target {

/// The matrix of an affine form, with known coefficients.
struct Design {
  /// Limits that keep the work on one far cheaper than a fit.
  static constexpr std::size_t most_columns = 500;
  static constexpr std::size_t most_entries = std::size_t{1} << 24;

  struct Row {
    std::size_t number;
    std::size_t first;  ///< Of its entries.
    std::size_t end;
  };

  Design(const graph::Affine& form, Point coefficients, std::size_t column_count);

  /// The size of the largest entry in each column, or 1 if all are zero.
  Point column_units() const;

  /// A row with its zeros, and with each column in these units.
  Point dense(Row row, const Point& units) const;

  std::vector<Row> rows;  ///< Those that have entries.
  Positions columns;      ///< Of each entry.
  Point values;
  std::size_t width;
};

}  // namespace bmi::target
