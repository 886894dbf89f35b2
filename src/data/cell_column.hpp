#pragma once

#include <mutex>
#include <span>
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

  /// Converts columns of tables to numbers, as far as they are numbers, a block of rows at a time. That reads
  /// the text from memory once, where converting one column after another would read it once for each.
  static void convert_together(std::span<const ColumnPtr> columns, int threads);

 protected:
  /// The cell's text points into `scratch` if it had to be rewritten, as by resolving escapes.
  virtual Cell cell(std::size_t element, std::string& scratch) const = 0;

  virtual char decimal_mark() const { return '.'; }

  /// A short cut: extends `values` towards `count` of them, for as long as the cells are plainly numbers.
  virtual void append_plain_numbers(std::vector<double>& /*values*/, std::size_t /*count*/,
                                    char /*mark*/) const {}

 private:
  /// How far the conversion to numbers has come.
  struct Conversion {
    std::shared_ptr<std::vector<double>> values;
    char mark = '.';
    std::optional<std::size_t> first_non_number;
  };

  static void convert_by_blocks(std::vector<const CellColumn*> unfinished);

  /// Whether the first `count` cells, and any converted before, are numbers.
  bool convert_to_numbers(std::size_t count) const;
  void convert_to_labels() const;

  std::string header_;
  Shape shape_;

  mutable std::mutex conversion_mutex_;
  mutable Conversion conversion_;

  mutable std::once_flag labels_once_;
  mutable Labels labels_;
};

}  // namespace bmi::data
