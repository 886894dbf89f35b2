#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/shape.hpp"
#include "bmi/error.hpp"

namespace bmi::data {

/// A column's cells as labels.
struct Labels {
  /// The distinct cells as they were written, sorted: by value if all are numbers, else by code point.
  std::vector<std::string> levels;
  /// The number that each level spells, or NaN.
  std::vector<double> numbers;
  /// Each cell's place in `levels`, or -1 where it is missing.
  Positions codes;
};

/// A column of a table, a key of a JSON file, or a value given directly. A column has no type of its own:
/// the model decides whether to read numbers or labels, and the cells are converted once. Several threads
/// may use a column at a time.
class Column {
 public:
  virtual ~Column() = default;

  virtual const std::string& header() const = 0;

  /// The name of its file, or what else gave it.
  virtual const std::string& origin() const = 0;

  /// {rows} in a table; any shape otherwise.
  virtual const Shape& shape() const = 0;

  /// The same for all the columns of one table, and null for a value that is not in a table.
  virtual const void* table() const = 0;

  /// The cells as numbers, with NaN where they are missing; null if some cell is not a number.
  virtual Values numbers() const = 0;

  /// Says why `numbers` is null: the first cell at fault, its place and the likely fix.
  virtual Diagnostic why_not_numbers() const = 0;

  virtual Labels labels() const = 0;

  /// Where an element was written. It is slow, and for messages.
  virtual Location locate(std::size_t element) const = 0;

  /// The first empty row between two others in its table, which might be a gap in a series.
  virtual std::optional<Location> gap() const = 0;
};

using ColumnPtr = std::shared_ptr<const Column>;

}  // namespace bmi::data
