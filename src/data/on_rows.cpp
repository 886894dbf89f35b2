#include "data/on_rows.hpp"

namespace bmi::data {
namespace {

class Adjoined final : public Column {
 public:
  Adjoined(ColumnPtr beside, ColumnPtr values) : beside_(std::move(beside)), values_(std::move(values)) {}

  const std::string& header() const override { return values_->header(); }
  const std::string& origin() const override { return beside_->origin(); }
  const Shape& shape() const override { return values_->shape(); }
  const void* table() const override { return beside_->table(); }
  Values numbers() const override { return values_->numbers(); }
  Diagnostic why_not_numbers() const override { return values_->why_not_numbers(); }
  Labels labels() const override { return values_->labels(); }
  Location locate(std::size_t element) const override { return values_->locate(element); }
  std::optional<Location> gap() const override { return beside_->gap(); }

 private:
  ColumnPtr beside_;
  ColumnPtr values_;
};

}  // namespace

ColumnPtr on_rows_of(ColumnPtr beside, ColumnPtr values) {
  if (!beside->table()) return values;
  return std::make_shared<const Adjoined>(std::move(beside), std::move(values));
}

}  // namespace bmi::data
