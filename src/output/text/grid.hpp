#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "output/text/ink.hpp"

namespace bmi::output {

/// Cells laid out in columns for a terminal. A column with nothing in it is left out.
class Grid {
 public:
  enum class Align { left, point };
  struct Column {
    std::string heading;
    Align align = Align::point;
    Ink ink = Ink::plain;
  };

  struct Row {
    std::vector<std::string> cells;  ///< None if it is a remark.
    std::string remark;
  };

  explicit Grid(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// One cell per column.
  void add_row(std::vector<std::string> cells);

  /// A line of text between rows, which does not widen any column.
  void add_remark(std::string_view remark);

  /// Nothing at all if there are no rows.
  std::string text(bool colour = false) const;

  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<Row>& rows() const { return rows_; }

 private:
  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

/// `prose` made printable and broken into lines; the first starts with `label`, and the rest hang below it.
/// The ink is the label's.
std::string paragraph(std::string_view prose, std::string_view label = {}, Ink ink = Ink::plain,
                      bool colour = false);

}  // namespace bmi::output
