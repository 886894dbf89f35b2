#include "data/given.hpp"

#include <cmath>
#include <cstring>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "data/cell_column.hpp"
#include "data/levels.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

/// The name of a data frame, whose address stands for its rows. Null for a value that is in none.
using FrameName = std::shared_ptr<const std::string>;

template <typename Array>
std::uint64_t with_bytes(std::uint64_t hash, const Array& array) {
  return hash_mix(hash,
                  hash_bytes({reinterpret_cast<const char*>(array.data()), array.size() * sizeof array[0]}));
}

class GivenColumn : public CellColumn {
 public:
  GivenColumn(std::string name, Shape shape, FrameName frame)
      : CellColumn(std::move(name), std::move(shape)), frame_(std::move(frame)) {}

  const std::string& origin() const final { return frame_ ? *frame_ : origin_; }
  const void* table() const final { return frame_.get(); }

  /// A row stands for a line, which reads `y[3] = -1`.
  Location locate(std::size_t element) const final {
    if (shape().empty() || size_of(shape()) == 0) return {.file = origin()};
    std::vector<std::string> index(shape().size());
    std::size_t row = 0;
    for (std::size_t axis = index.size(), rest = element; axis-- > 0; rest /= shape()[axis]) {
      row = rest % shape()[axis] + 1;
      index[axis] = std::to_string(row);
    }
    std::string scratch;
    const auto [text, kind] = cell(element, scratch);
    return {.file = origin(),
            .line = row,
            .excerpt =
                format("{}[{}] = {}", header(), join(index, ","), kind == Cell::Kind::missing ? "NA" : text)};
  }

  virtual ColumnPtr in(FrameName frame) const = 0;
  virtual std::uint64_t hash() const = 0;

 private:
  FrameName frame_;
  std::string origin_{given_origin};
};

Cell cell_of(double value, std::string& scratch) {
  if (std::isnan(value)) return {{}, Cell::Kind::missing};
  scratch = format("{}", value == 0 ? 0.0 : value);  // -0 is the same level as 0
  return {scratch};
}

Cell cell_of(std::string_view label) {
  return {label, label.empty() ? Cell::Kind::missing : Cell::Kind::value};
}

class GivenNumbers final : public GivenColumn {
 public:
  GivenNumbers(std::string name, Values values, Shape shape, FrameName frame = {})
      : GivenColumn(std::move(name), std::move(shape), std::move(frame)), values_(std::move(values)) {}

  Values numbers() const override { return values_; }
  std::uint64_t hash() const override { return with_bytes(0, *values_); }

  ColumnPtr in(FrameName frame) const override {
    return std::make_shared<const GivenNumbers>(header(), values_, shape(), std::move(frame));
  }

 private:
  Cell cell(std::size_t element, std::string& scratch) const override {
    return cell_of((*values_)[element], scratch);
  }

  /// By their bytes, so that each distinct number is written out once.
  Labels find_labels() const override {
    Spellings spellings;
    spellings.codes.reserve(values_->size());
    for (const double& value : *values_) {
      spellings.codes.push_back(spellings.distinct.number_of(
          std::string_view(reinterpret_cast<const char*>(&value), sizeof value)));
    }
    const auto meaning = [](std::string_view bytes, std::string& scratch) {
      double value = 0;
      std::memcpy(&value, bytes.data(), sizeof value);
      return cell_of(value, scratch);
    };
    return labels_from(std::move(spellings), meaning, '.');
  }

  Values values_;
};

class GivenLabels final : public GivenColumn {
 public:
  GivenLabels(std::string name, std::shared_ptr<const Categorical> cells, Shape shape, FrameName frame = {})
      : GivenColumn(std::move(name), std::move(shape), std::move(frame)), cells_(std::move(cells)) {}

  bool is_ordered() const override { return cells_->is_ordered; }

  std::uint64_t hash() const override {
    std::uint64_t all = with_bytes(cells_->is_ordered ? 1 : 0, cells_->codes);
    for (const std::string& level : cells_->levels) all = with_bytes(all, level);
    return all;
  }

  ColumnPtr in(FrameName frame) const override {
    return std::make_shared<const GivenLabels>(header(), cells_, shape(), std::move(frame));
  }

 private:
  Cell cell(std::size_t element, std::string&) const override {
    const std::int32_t code = cells_->codes[element];
    return cell_of(code < 0 ? std::string_view() : cells_->levels[code]);
  }

  Labels find_labels() const override {
    if (!cells_->is_ordered) return CellColumn::find_labels();
    Labels all{.levels = cells_->levels};
    for (const std::string& level : all.levels)
      all.numbers.push_back(read_number(level).value_or(std::nan("")));
    return labels_among(all, cells_->codes, Order::kept);
  }

  std::shared_ptr<const Categorical> cells_;
};

void check_codes(const std::string& name, const Categorical& labels) {
  for (std::size_t i = 0; i < labels.codes.size(); ++i) {
    if (labels.codes[i] >= -1 && labels.codes[i] < std::ssize(labels.levels)) continue;
    fail_usage(format("element {} of {} has the code {}, but it has {}", i + 1, in_quotes(name),
                      labels.codes[i], count_of(labels.levels.size(), "level")),
               "count the levels from 0, and write -1 for a missing value");
  }
}

void check_ordered_levels(const std::string& name, const std::vector<std::string>& levels) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& level : levels) {
    if (level.empty()) fail_usage(format("one of the ordered levels of {} is empty", in_quotes(name)));
    if (!seen.insert(level).second)
      fail_usage(format("{} has the level {} twice", in_quotes(name), in_quotes(level)));
  }
}

}  // namespace

ColumnPtr given_numbers(std::string name, std::vector<double> values, Shape shape) {
  return std::make_shared<const GivenNumbers>(std::move(name), share(std::move(values)), std::move(shape));
}

ColumnPtr borrowed_numbers(std::string name, std::span<const double> values, Shape shape,
                           std::shared_ptr<const void> owner) {
  return std::make_shared<const GivenNumbers>(std::move(name), borrow(values, std::move(owner)),
                                              std::move(shape));
}

ColumnPtr given_labels(std::string name, const std::vector<std::string>& labels) {
  return given_labels(std::move(name), labels, {labels.size()});
}

ColumnPtr given_labels(std::string name, const std::vector<std::string>& labels, Shape shape) {
  const auto cells = std::make_shared<Categorical>();
  Numbering distinct;
  for (const std::string& label : labels) {
    cells->codes.push_back(distinct.number_of(label));
    if (cells->levels.size() < distinct.size()) cells->levels.push_back(label);
  }
  return std::make_shared<const GivenLabels>(std::move(name), cells, std::move(shape));
}

ColumnPtr given_categorical(std::string name, Categorical labels) {
  check_codes(name, labels);
  if (labels.is_ordered) {
    for (std::string& level : labels.levels) level = composed(std::move(level));
    check_ordered_levels(name, labels.levels);
  }
  Shape shape{labels.codes.size()};
  return std::make_shared<const GivenLabels>(
      std::move(name), std::make_shared<const Categorical>(std::move(labels)), std::move(shape));
}

File given_table(const std::string& name, std::span<const ColumnPtr> columns) {
  const auto frame = std::make_shared<const std::string>(name);
  File file{.source = std::make_shared<const Source>(Source{.name = name})};
  for (const ColumnPtr& column : columns) {
    const auto& given = dynamic_cast<const GivenColumn&>(*column);
    file.entries.push_back({.header = given.header(), .column = given.in(frame)});
    file.hash = hash_mix(with_bytes(file.hash, given.header()), given.hash());
  }
  return file;
}

}  // namespace bmi::data
