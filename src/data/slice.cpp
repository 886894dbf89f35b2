#include "data/slice.hpp"

#include <cmath>

#include "data/cell_column.hpp"
#include "data/levels.hpp"

namespace bmi::data {
namespace {

Shape with_rows(Shape shape, std::size_t rows) {
  shape.front() = rows;
  return shape;
}

class Slice final : public CellColumn {
 public:
  Slice(std::shared_ptr<const Whole> whole, std::shared_ptr<const Positions> rows)
      : CellColumn(whole->column().header(), with_rows(whole->column().shape(), rows->size())),
        whole_(std::move(whole)),
        rows_(std::move(rows)),
        width_(size_of(with_rows(shape(), 1))) {}

  const std::string& origin() const override { return whole_->column().origin(); }
  const void* table() const override { return whole_->column().table() ? rows_.get() : nullptr; }
  std::optional<Location> gap() const override { return whole_->column().gap(); }
  Location locate(std::size_t element) const override { return whole_->column().locate(in_whole(element)); }

  bool is_ordered() const override {
    const auto* cells = dynamic_cast<const CellColumn*>(&whole_->column());
    return cells && cells->is_ordered();
  }

 private:
  std::size_t in_whole(std::size_t element) const {
    return static_cast<std::size_t>((*rows_)[element / width_]) * width_ + element % width_;
  }

  std::int32_t code(std::size_t element) const { return whole_->labels().codes[in_whole(element)]; }

  Cell cell(std::size_t element, std::string&) const override {
    const std::int32_t level = code(element);
    return level < 0 ? Cell{{}, Cell::Kind::missing} : Cell{whole_->labels().levels[level]};
  }

  Numbers find_numbers() const override {
    const Values all = whole_->column().numbers();
    std::vector<double> values(size_of(shape()), std::nan(""));
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (all) {
        values[i] = (*all)[in_whole(i)];
      } else if (const std::int32_t level = code(i); level >= 0) {
        values[i] = whole_->labels().numbers[level];
        if (std::isnan(values[i])) return {.first_non_number = i};
      }
    }
    return {share(std::move(values))};
  }

  Labels find_labels() const override {
    Positions codes(size_of(shape()));
    for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = code(i);
    return labels_among(whole_->labels(), std::move(codes), is_ordered() ? Order::kept : Order::sorted);
  }

  std::shared_ptr<const Whole> whole_;
  std::shared_ptr<const Positions> rows_;
  std::size_t width_;  ///< The elements of a row.
};

}  // namespace

const Labels& Whole::labels() const {
  std::call_once(labels_once_, [this] { labels_ = column_->labels(); });
  return labels_;
}

ColumnPtr slice_of(std::shared_ptr<const Whole> whole, std::shared_ptr<const Positions> rows) {
  return std::make_shared<const Slice>(std::move(whole), std::move(rows));
}

}  // namespace bmi::data
