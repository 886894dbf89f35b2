#include "data/given.hpp"

#include <cmath>

#include "base/format.hpp"
#include "data/cell_column.hpp"

namespace bmi::data {
namespace {

class GivenColumn : public CellColumn {
 public:
  using CellColumn::CellColumn;

  const std::string& origin() const final { return origin_; }
  Location locate(std::size_t) const final { return {.file = origin_}; }

 private:
  std::string origin_{given_origin};
};

Cell cell_of(double value, std::string& scratch) {
  if (std::isnan(value)) return {{}, Cell::Kind::missing};
  scratch = format("{}", value == 0 ? 0.0 : value);  // -0 is the same level as 0
  return {scratch};
}

class GivenNumbers final : public GivenColumn {
 public:
  GivenNumbers(std::string name, Values values, Shape shape)
      : GivenColumn(std::move(name), std::move(shape)), values_(std::move(values)) {}

  Values numbers() const override { return values_; }

 private:
  Cell cell(std::size_t element, std::string& scratch) const override {
    return cell_of((*values_)[element], scratch);
  }

  Values values_;
};

class GivenLabels final : public GivenColumn {
 public:
  GivenLabels(std::string name, std::vector<std::string> cells, Shape shape)
      : GivenColumn(std::move(name), std::move(shape)), cells_(std::move(cells)) {}

 private:
  Cell cell(std::size_t element, std::string&) const override {
    return {cells_[element], cells_[element].empty() ? Cell::Kind::missing : Cell::Kind::value};
  }

  std::vector<std::string> cells_;
};

}  // namespace

ColumnPtr given_numbers(std::string name, std::vector<double> values, Shape shape) {
  return std::make_shared<const GivenNumbers>(std::move(name), share(std::move(values)), std::move(shape));
}

ColumnPtr borrowed_numbers(std::string name, std::span<const double> values, Shape shape,
                           std::shared_ptr<const void> owner) {
  return std::make_shared<const GivenNumbers>(std::move(name), borrow(values, std::move(owner)),
                                              std::move(shape));
}

ColumnPtr given_labels(std::string name, std::vector<std::string> labels) {
  Shape shape{labels.size()};
  return given_labels(std::move(name), std::move(labels), std::move(shape));
}

ColumnPtr given_labels(std::string name, std::vector<std::string> labels, Shape shape) {
  return std::make_shared<const GivenLabels>(std::move(name), std::move(labels), std::move(shape));
}

}  // namespace bmi::data
