#pragma once

#include <mutex>
#include <string>

#include "data/cell.hpp"
#include "data/column.hpp"

namespace bmi::data {

/// What all columns share: converting cells to numbers or labels, once, when they are first asked for.
class CellColumn : public Column {
 public:
  CellColumn(std::string header, Shape shape) : header_(std::move(header)), shape_(std::move(shape)) {}

  const std::string& header() const final { return header_; }
  const Shape& shape() const final { return shape_; }
  const void* table() const override { return nullptr; }
  std::optional<Location> gap() const override { return std::nullopt; }

  Values numbers() const override;
  Diagnostic why_not_numbers() const final;
  Labels labels() const final;

 protected:
  /// The cell's text points into `scratch` if it had to be rewritten, as by resolving escapes.
  virtual Cell cell(std::size_t element, std::string& scratch) const = 0;

  virtual char decimal_mark() const { return '.'; }

 private:
  void convert_to_numbers() const;
  void convert_to_labels() const;

  std::string header_;
  Shape shape_;

  mutable std::once_flag numbers_once_;
  mutable Values numbers_;
  mutable std::size_t first_non_number_ = 0;

  mutable std::once_flag labels_once_;
  mutable Labels labels_;
};

}  // namespace bmi::data
