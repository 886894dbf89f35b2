#pragma once

#include <mutex>
#include <string>

#include "data/cell.hpp"
#include "data/column.hpp"

namespace bmi::data {

/// What came of reading a column as numbers.
struct Numbers {
  Values values;  ///< Null if some cell is not a number.
  char mark = '.';
  std::size_t first_non_number = 0;
};

/// What all columns share: converting cells to numbers or labels, once, when they are first asked for.
class CellColumn : public Column {
 public:
  CellColumn(std::string header, Shape shape) : header_(std::move(header)), shape_(std::move(shape)) {}

  const std::string& header() const final { return header_; }
  const Shape& shape() const final { return shape_; }
  const void* table() const override { return nullptr; }
  std::optional<Location> gap() const override { return std::nullopt; }

  Values numbers() const override { return as_numbers().values; }
  Diagnostic why_not_numbers() const final;
  Labels labels() const override;

  /// Whether its levels have an order of their own, and are not sorted.
  virtual bool is_ordered() const { return false; }

 protected:
  /// The cell's text points into `scratch` if it had to be rewritten, as by resolving escapes.
  virtual Cell cell(std::size_t element, std::string& scratch) const = 0;

  virtual const Numbers& as_numbers() const;

  // The conversions themselves, which go through `cell` unless a column knows a quicker way.
  virtual Numbers find_numbers() const;
  virtual Labels find_labels() const;

 private:
  std::string header_;
  Shape shape_;

  mutable std::once_flag numbers_once_;
  mutable Numbers numbers_;

  mutable std::once_flag labels_once_;
  mutable Labels labels_;
};

}  // namespace bmi::data
