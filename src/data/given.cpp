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

class GivenNumbers final : public GivenColumn {
 public:
  GivenNumbers(std::string name, std::vector<double> values, Shape shape)
      : GivenColumn(std::move(name), std::move(shape)),
        values_(std::make_shared<const std::vector<double>>(std::move(values))) {}

  Values numbers() const override { return values_; }

 private:
  Cell cell(std::size_t element, std::string& scratch) const override {
    const double value = (*values_)[element];
    if (std::isnan(value)) return {{}, Cell::Kind::missing};
    scratch = format("{}", value == 0 ? 0.0 : value);  // -0 is the same level as 0
    return {scratch};
  }

  Values values_;
};

class GivenLabels final : public GivenColumn {
 public:
  GivenLabels(std::string name, std::vector<std::string> cells)
      : GivenColumn(std::move(name), {cells.size()}), cells_(std::move(cells)) {}

 private:
  Cell cell(std::size_t element, std::string&) const override {
    return {cells_[element], cells_[element].empty() ? Cell::Kind::missing : Cell::Kind::value};
  }

  std::vector<std::string> cells_;
};

}  // namespace

ColumnPtr given_numbers(std::string name, std::vector<double> values, Shape shape) {
  return std::make_shared<const GivenNumbers>(std::move(name), std::move(values), std::move(shape));
}

ColumnPtr given_labels(std::string name, std::vector<std::string> labels) {
  return std::make_shared<const GivenLabels>(std::move(name), std::move(labels));
}

}  // namespace bmi::data
