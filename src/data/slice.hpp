#pragma once

#include <memory>
#include <mutex>

#include "data/column.hpp"

namespace bmi::data {

/// A column that many slices are cut from. `Column::labels` gives a copy, so they share one.
class Whole {
 public:
  explicit Whole(ColumnPtr column) : column_(std::move(column)) {}

  const Column& column() const { return *column_; }
  const Labels& labels() const;

 private:
  ColumnPtr column_;
  mutable std::once_flag labels_once_;
  mutable Labels labels_;
};

/// Some places along the first axis of a column, which it reads as if they were all that it had: a cell
/// elsewhere that is not a number does not matter, and the levels are those that occur here. Slices with the
/// same `rows` object are of one table, if their columns are in any.
ColumnPtr slice_of(std::shared_ptr<const Whole> whole, std::shared_ptr<const Positions> rows);

}  // namespace bmi::data
