#include "model/lowering/resized.hpp"

namespace bmi::model {
namespace {

class ResizedColumn final : public data::Column {
 public:
  ResizedColumn(data::ColumnPtr own, std::size_t rows)
      : own_(std::move(own)), rows_(rows), shape_(own_->shape()) {
    if (!shape_.empty()) shape_[0] = rows;
  }

  const std::string& header() const override { return own_->header(); }
  const std::string& origin() const override { return own_->origin(); }
  const Shape& shape() const override { return shape_; }
  const void* table() const override { return own_->table(); }
  Diagnostic why_not_numbers() const override { return own_->why_not_numbers(); }
  Location locate(std::size_t) const override { return {.file = origin()}; }
  std::optional<Location> gap() const override { return own_->gap(); }

  Values numbers() const override {
    const Values own = own_->numbers();
    if (!own) return nullptr;
    return share(shape_.empty() ? std::vector{static_cast<double>(rows_)} : recycled(own->copy()));
  }

  data::Labels labels() const override {
    data::Labels labels = own_->labels();
    labels.codes = recycled(labels.codes);
    return labels;
  }

 private:
  template <typename Cell>
  std::vector<Cell> recycled(const std::vector<Cell>& own) const {
    std::vector<Cell> cells(size_of(shape_));
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = own[i % own.size()];
    return cells;
  }

  data::ColumnPtr own_;
  std::size_t rows_;
  Shape shape_;
};

}  // namespace

data::ColumnPtr resized_column(data::ColumnPtr column, std::size_t rows) {
  return std::make_shared<const ResizedColumn>(std::move(column), rows);
}

}  // namespace bmi::model
