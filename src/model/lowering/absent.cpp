#include "model/lowering/absent.hpp"

#include <cmath>

#include "data/cell_column.hpp"

namespace bmi::model {
namespace {

class AbsentColumn final : public data::Column {
 public:
  AbsentColumn(std::string header, data::ColumnPtr beside, data::ColumnPtr like)
      : header_(std::move(header)),
        beside_(std::move(beside)),
        like_(std::move(like)),
        shape_(like_ && !like_->shape().empty() ? like_->shape() : Shape{0}) {
    shape_[0] = beside_->shape()[0];
  }

  const std::string& header() const override { return header_; }
  const std::string& origin() const override { return beside_->origin(); }
  const Shape& shape() const override { return shape_; }
  const void* table() const override { return shape_.size() == 1 ? beside_->table() : nullptr; }
  Diagnostic why_not_numbers() const override { return like_->why_not_numbers(); }
  Location locate(std::size_t) const override { return {.file = origin()}; }
  std::optional<Location> gap() const override { return beside_->gap(); }

  const data::ColumnPtr& like() const { return like_; }

  Values numbers() const override {
    if (like_ && !like_->numbers()) return nullptr;
    return share(std::vector<double>(size_of(shape_), std::nan("")));
  }

  data::Labels labels() const override {
    data::Labels labels = like_ ? like_->labels() : data::Labels{};
    labels.codes.assign(size_of(shape_), -1);
    return labels;
  }

 private:
  std::string header_;
  data::ColumnPtr beside_;
  data::ColumnPtr like_;
  Shape shape_;
};

}  // namespace

data::ColumnPtr absent_column(std::string header, const data::ColumnPtr& beside,
                              const data::ColumnPtr& like) {
  return std::make_shared<const AbsentColumn>(std::move(header), beside, like);
}

bool is_absent(const data::Column& column) { return dynamic_cast<const AbsentColumn*>(&column) != nullptr; }

bool has_ordered_levels(const data::Column& column) {
  if (const auto* absent = dynamic_cast<const AbsentColumn*>(&column))
    return absent->like() && has_ordered_levels(*absent->like());
  const auto* cells = dynamic_cast<const data::CellColumn*>(&column);
  return cells && cells->is_ordered();
}

}  // namespace bmi::model
