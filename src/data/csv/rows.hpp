#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "data/csv/records.hpp"

namespace bmi::data {

/// The rows of a table, which all have `width` fields. Only where each starts is kept: finding the cells
/// again takes less time than storing their places would.
class Rows {
 public:
  Rows(DelimitedText text, std::size_t width) : text_(text), width_(width) {}

  const DelimitedText& text() const { return text_; }
  std::size_t width() const { return width_; }
  std::size_t size() const { return starts_.size(); }

  void reserve(std::size_t rows) { starts_.reserve(rows); }
  void add(Offset start, Offset next) {
    starts_.push_back(start);
    end_ = next;
  }
  void add(std::span<const Offset> starts, Offset next) {
    starts_.insert(starts_.end(), starts.begin(), starts.end());
    end_ = next;
  }

  /// One row, split into fields. `for_each_block` is the way to read many.
  Record record(std::size_t row) const;

  /// A few neighbouring rows, split into fields.
  class Block {
   public:
    std::size_t first() const { return first_; }
    std::size_t size() const { return size_; }

    /// The fields of one column. It is small, so that a loop can keep it in registers.
    struct Fields {
      const char* text;
      const Offset* starts;
      std::size_t step;

      /// With any quotes and spaces. `row` counts from the first of the block.
      std::string_view operator[](std::size_t row) const {
        const Offset* start = starts + row * step;
        return {text + start[0], start[1] - 1 - start[0]};
      }
    };

    Fields column(std::size_t place) const { return {text_, &starts_[place], row_step_}; }
    std::string_view written(std::size_t row, std::size_t place) const { return column(place)[row]; }

   private:
    friend class Rows;

    const char* text_ = nullptr;
    std::size_t first_ = 0;
    std::size_t size_ = 0;
    std::size_t row_step_ = 0;
    std::vector<Offset> starts_;
  };

  /// Gives `visit` the rows [first, last) in blocks that fit the cache, for as long as it returns true. It
  /// throws `Stopped` on a request to stop.
  template <typename Visit>
  void for_each_block(std::size_t first, std::size_t last, Visit visit) const {
    const std::size_t step = std::max<std::size_t>(1024 / width_, 16);
    for (Block block; first < last; first += step) {
      split(first, std::min(first + step, last), block);
      if (!visit(std::as_const(block))) return;
    }
  }

 private:
  void split(std::size_t first, std::size_t last, Block& block) const;

  DelimitedText text_;
  std::size_t width_;
  std::vector<Offset> starts_;
  Offset end_ = 0;  ///< Where a next row would start.
};

}  // namespace bmi::data
