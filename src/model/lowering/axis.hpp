#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/shape.hpp"
#include "base/source.hpp"
#include "data/column.hpp"
#include "model/model.hpp"

namespace bmi::model {

/// Distinct labels, in order. A label's code is its place among them.
class Levels {
 public:
  enum class Kind { cells, headers, literal, conditions, ranked };

  /// `numbers` is what each label stands for in arithmetic, or NaN. `source` names them in messages.
  Levels(std::vector<std::string> names, std::vector<double> numbers, std::string source,
         Kind kind = Kind::cells);

  /// The distinct ones of these labels, sorted by value if all are numbers and else by code point.
  static std::shared_ptr<const Levels> sorted(std::vector<std::pair<std::string, double>> labels,
                                              std::string source);

  /// The one label of a string literal.
  static std::shared_ptr<const Levels> of_text(const std::string& text);

  bool is_literal() const { return kind_ == Kind::literal; }
  bool are_conditions() const { return kind_ == Kind::conditions; }
  bool are_headers() const { return kind_ == Kind::headers; }
  bool are_ranked() const { return kind_ == Kind::ranked; }  ///< The model lists them in order.
  std::size_t size() const { return numbers_.size(); }
  const std::vector<std::string>& names() const { return *names_; }
  const std::vector<double>& numbers() const { return numbers_; }
  const std::string& source() const { return source_; }
  bool are_numbers() const;

  /// The code here of each of `other`'s labels, or -1. A label matches as it is written, or else the only
  /// label of the same value.
  Positions codes_of(const Levels& other) const;

  AxisLabels labels() const { return {size(), names_}; }

 private:
  std::shared_ptr<const std::vector<std::string>> names_;
  std::vector<double> numbers_;
  std::string source_;
  Kind kind_;
  mutable std::unordered_map<std::string_view, std::int32_t> by_name_;
  mutable std::unordered_map<double, std::int32_t> by_number_;
};

using LevelsPtr = std::shared_ptr<const Levels>;

/// Above this, whole numbers that differ may be the same double.
inline constexpr double exact_integers = 0x1p53;

/// What the elements along one dimension of an array stand for.
struct Axis {
  enum class Kind { positions, rows, levels, columns };
  Kind kind = Kind::positions;
  std::size_t size = 0;
  LevelsPtr levels;        ///< Of `levels` and `columns`.
  data::ColumnPtr column;  ///< Of `rows`: any column of the table.

  bool is_choice = false;  ///< Positions that a condition chose.

  static Axis of_choice(std::size_t size) { return {.size = size, .is_choice = true}; }
  static Axis of_positions(std::size_t size) { return {.size = size}; }
  static Axis of_labels(const LevelsPtr& levels) {
    return {levels->are_headers() ? Kind::columns : Kind::levels, levels->size(), levels, {}};
  }

  bool is_plain() const { return kind == Kind::positions; }
  AxisLabels labels() const { return levels ? levels->labels() : AxisLabels{size, nullptr}; }
};

using Axes = std::vector<Axis>;

/// Whether the elements of two axes correspond. Equal length is not enough.
bool fits(const Axis& a, const Axis& b);
bool fits(const Axes& a, const Axes& b);

/// Of two axes that fit, the one that says more.
const Axis& richer(const Axis& a, const Axis& b);

Shape shape_of(const Axes& axes);

/// "one value for each of the 8 levels of school", "a 3 by 2 array".
std::string describe(const Axes& axes);

/// Refuses an array of more elements than the limit.
void check_size(double elements, Span where);
void check_size(const Shape& shape, Span where);

}  // namespace bmi::model
