#pragma once

#include "graph/expr.hpp"

// Sparse matrices whose pattern is known and whose values are expressions: the arithmetic of `affine_form`.

namespace bmi::graph {

/// Where the entries are, row by row. The columns of a row increase.
struct Pattern {
  Positions starts;  ///< The first entry of each row, and then the number of entries.
  Positions columns;

  std::size_t row_count() const { return starts.size() - 1; }
  std::size_t length_of(std::size_t row) const {
    return static_cast<std::size_t>(starts[row + 1] - starts[row]);
  }

  /// The row of each entry.
  Positions rows() const;

  bool operator==(const Pattern&) const = default;
};

struct Sparse {
  std::shared_ptr<const Pattern> pattern;
  Expr values;  ///< A vector with an element for each entry.
};

/// `count` rows, each with a 1 in its own column, from `first_column` on.
Sparse sparse_identity(Graph& graph, std::size_t count, std::size_t first_column);

/// The matrix with these entries, in any order. Those at one place are added together.
Sparse sparse_from_entries(std::size_t row_count, const Positions& rows, const Positions& columns,
                           Expr values);

/// Row i is row `rows[i]` of `a`. Nothing if that would take more than `max_entries`.
std::optional<Sparse> take_rows(const Sparse& a, const Positions& rows, std::size_t max_entries);

/// Each row times its element of `factors`, or all of them times a scalar.
Sparse scale_rows(const Sparse& a, Expr factors);

/// The `linear_scan` node `y` applied to each column of `a`. Nothing if that would take more than
/// `max_entries`.
std::optional<Sparse> scan_columns(const Sparse& a, Expr y, std::size_t max_entries);

}  // namespace bmi::graph
