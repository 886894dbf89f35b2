#pragma once

#include <span>
#include <vector>

#include "data/file.hpp"

namespace bmi::data {

/// Where each cell of a table starts. It is written by row and read by column, so it is kept in tiles of a
/// few rows, each column of a tile filling one cache line.
class CellIndex {
 public:
  /// Each row has one offset more than it has columns: where a next cell would start.
  explicit CellIndex(std::size_t columns) : width_(columns + 1) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return width_ - 1; }
  Offset start(std::size_t row, std::size_t column) const { return offsets_[place(row, column)]; }

  void reserve(std::size_t rows) { offsets_.reserve((rows + tile_rows) * width_); }

  void add_row(std::span<const Offset> starts) {
    if (rows_ % tile_rows == 0) offsets_.resize(offsets_.size() + tile_rows * width_);
    for (std::size_t column = 0; column < width_; ++column) offsets_[place(rows_, column)] = starts[column];
    ++rows_;
  }

 private:
  static constexpr std::size_t tile_rows = 16;

  std::size_t place(std::size_t row, std::size_t column) const {
    return (row / tile_rows * width_ + column) * tile_rows + row % tile_rows;
  }

  std::size_t width_;
  std::size_t rows_ = 0;
  std::vector<Offset> offsets_;
};

}  // namespace bmi::data
