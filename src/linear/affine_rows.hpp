#pragma once

#include <optional>
#include <span>

#include "graph/expr.hpp"
#include "linear/row.hpp"

namespace bmi::linear {

/// An affine array with known coefficients, read a row at a time. `graph::affine_form` spells out every
/// entry, which takes many times the memory of the data; this keeps a long array as the sum that it is
/// written as, such as `a[group] + X @ b`, and shares the data.
class AffineRows {
 public:
  /// Nothing unless `y` is such a function of `inputs`, which are as for `graph::affine_form`.
  static std::optional<AffineRows> of(graph::Expr y, std::span<const graph::Expr> inputs);

  std::size_t size() const { return size_; }

  /// No row has more entries than this.
  std::size_t widest() const;

  /// An entry that the data happen to make 0 is still there, so that like rows have the same columns.
  void read(std::size_t which, Row& row) const;

 private:
  class Builder;

  /// Rows that are spelt out.
  struct Table {
    Values offsets;
    Positions starts;  ///< Of each row's entries, and then their number. Empty if there are none.
    Positions columns;
    Values coefficients;

    void add_to(Row& row, std::size_t which, double factor) const;
  };

  /// One term of the sum. Its row i is `multiple × factors[i]` times row `positions[i]` of the table, or
  /// times the product of row i of `design` with the whole table.
  struct Term {
    double multiple = 1;
    Values factors;                    ///< Null for ones.
    graph::SharedPositions positions;  ///< Null for i itself, or for 0 if the table has one row.
    Values design;
    Table table;
  };

  std::size_t size_ = 0;
  std::vector<Term> terms_;
};

}  // namespace bmi::linear
