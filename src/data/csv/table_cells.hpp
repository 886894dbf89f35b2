#pragma once

#include <mutex>
#include <span>

#include "data/cell_column.hpp"
#include "data/csv/decimal_marks.hpp"

namespace bmi::data {

/// Converts the cells of a table to numbers or labels, and keeps them. Any column costs a sweep of the whole
/// text, so each sweep converts many. Several threads may use it at a time.
class TableCells {
 public:
  TableCells(const Rows& rows, const MissingWords& missing, int threads);

  /// What a field stands for. Its text may point into `scratch`.
  Cell cell(const Field& field, std::string& scratch) const {
    return missing_.classify(field.unescaped(scratch), field.is_quoted);
  }

  const Numbers& numbers(std::size_t column);
  const Labels& labels(std::size_t column);

  /// Converts these columns to numbers, and those that are not numbers to labels.
  void prepare(std::vector<std::size_t> columns);

  /// The columns as a matrix in row-major order, which is not kept. Null if some cell is not a number.
  Values side_by_side(std::span<const std::size_t> columns);

 private:
  struct Destination;

  std::vector<std::size_t> stripe_around(std::size_t column);
  std::vector<Destination> destinations_for(std::span<const std::size_t> columns);
  void convert_to_numbers(std::vector<std::size_t> columns);
  void convert_to_labels(std::vector<std::size_t> columns);
  void read_numbers(std::span<Destination> destinations, std::size_t rows) const;
  bool read_numbers(const Rows::Block& block, Destination& destination) const;
  int threads_for(std::size_t columns) const;

  const Rows& rows_;
  const MissingWords& missing_;
  int threads_;

  std::mutex mutex_;
  std::size_t unprepared_ = 0;  ///< How many columns have been asked for before they were converted.
  DecimalMarks marks_;
  std::vector<std::optional<Numbers>> numbers_;
  std::vector<std::optional<Labels>> labels_;
};

}  // namespace bmi::data
