#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "model/lowering/value.hpp"

namespace bmi::model {

/// How a model reads its rows other than each by itself. That tells whether an empty row in a table could
/// change the answer, and whether new rows can be predicted apart from the fitted ones.
class RowOrder {
 public:
  struct Table {
    data::ColumnPtr column;
    Span where;
  };

  /// An axis along which uncertain values are mixed, as by a sum or a multivariate distribution.
  struct Tie {
    Axis axis;
    Span where;
  };

  /// By the statement and the place in the text.
  using Ties = std::map<std::pair<std::size_t, std::size_t>, std::vector<Tie>>;

  void note_index(const Axis& axis, const Value& index, std::size_t statement, Span where);
  void note_number(const Value& value);
  void note_positions_on(const Axis& axis, Span where);
  void note_running_sum(const Axis& axis, Span where);
  void note_tie(const Axis& axis, std::size_t statement, Span where);

  /// Those whose rows are taken by position.
  const std::map<const void*, Table>& counted_tables() const { return counted_tables_; }

  /// With the positions that a counter both indexes and computes with.
  Ties ties() const;

  /// Whether there is a lag, a trend or a running sum along any axis.
  bool has_sequence() const { return has_lag_ || !computed_.empty(); }

  /// Whether one may run along the rows of a table, as a polynomial's powers do not.
  bool matters() const;

 private:
  void count(const Axis& axis, Span where);

  std::map<const void*, Table> counted_tables_;
  Ties ties_;
  bool has_lag_ = false;
  bool has_positions_on_rows_ = false;

  // Counters, by `Value::counter`.
  std::set<std::size_t> computed_;  ///< Used as numbers.
  std::set<std::size_t> on_rows_;
  std::map<std::size_t, Ties> on_positions_;
};

}  // namespace bmi::model
