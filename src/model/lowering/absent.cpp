#include "model/lowering/absent.hpp"

#include <algorithm>
#include <cmath>

#include "base/spelling.hpp"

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

  Values numbers() const override {
    if (like_ && !like_->numbers()) return nullptr;
    return std::make_shared<const std::vector<double>>(size_of(shape_), std::nan(""));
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

bool is_absent_outcome(const data::Request& request, std::span<const data::ColumnPtr> columns) {
  if (!request.is_outcome || request.kind != data::Request::Kind::column) return false;
  return std::ranges::none_of(columns, [&](const data::ColumnPtr& column) {
    return column->header() == request.name || lower_case(column->header()) == lower_case(request.headers[0]);
  });
}

/// The first column with rows.
data::ColumnPtr any_column(std::span<const data::Binding> bindings) {
  for (const data::Binding& binding : bindings) {
    for (const std::vector<data::ColumnPtr>& columns : binding) {
      if (!columns.empty() && !columns[0]->shape().empty()) return columns[0];
    }
  }
  return nullptr;
}

}  // namespace

data::ColumnPtr absent_column(std::string header, const data::ColumnPtr& beside,
                              const data::ColumnPtr& like) {
  return std::make_shared<const AbsentColumn>(std::move(header), beside, like);
}

bool is_absent(const data::Column& column) { return dynamic_cast<const AbsentColumn*>(&column) != nullptr; }

std::vector<data::Binding> bind_without_outcomes(const data::Catalogue& catalogue, Requests statements) {
  const std::vector<data::ColumnPtr> columns = catalogue.columns();
  std::vector<std::vector<data::Request>> relaxed(statements.begin(), statements.end());
  for (std::vector<data::Request>& requests : relaxed) {
    for (data::Request& request : requests) {
      if (is_absent_outcome(request, columns)) request.kind = data::Request::Kind::optional;
    }
  }
  std::vector<data::Binding> bindings = catalogue.bind(relaxed);
  for (std::size_t s = 0; s < statements.size(); ++s) {
    for (std::size_t i = 0; i < statements[s].size(); ++i) {
      if (relaxed[s][i].kind == statements[s][i].kind) continue;
      data::ColumnPtr beside = any_column({&bindings[s], 1});
      if (!beside) beside = any_column(bindings);
      if (!beside && !columns.empty() && columns[0]->table()) beside = columns[0];
      if (!beside) return catalogue.bind(statements);  // It says what is absent.
      bindings[s][i] = {absent_column(statements[s][i].headers[0], beside)};
    }
  }
  return bindings;
}

}  // namespace bmi::model
