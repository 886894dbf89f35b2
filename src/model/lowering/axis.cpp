#include "model/lowering/axis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "model/lowering/limits.hpp"

namespace bmi::model {
namespace {

std::string describe(const Axis& axis) {
  switch (axis.kind) {
    case Axis::Kind::positions: return count_of(axis.size, "position");
    case Axis::Kind::rows: return format("the {} of {}", count_of(axis.size, "row"), axis.column->origin());
    case Axis::Kind::levels:
      return format("the {} of {}", count_of(axis.size, "level"), axis.levels->source());
    case Axis::Kind::columns:
      return format("the {} of {}", count_of(axis.size, "column"), axis.levels->source());
  }
  return {};
}

/// A column of times leaves midnight out if all its cells are at midnight, so a day has two spellings. Empty
/// for any other label.
std::string other_spelling(const std::string& label) {
  constexpr std::size_t date_length = 10;
  constexpr std::string_view midnight = " 00:00:00";
  if (label.size() < date_length || label[4] != '-' || label[7] != '-') return {};
  if (label.size() == date_length) return label + std::string(midnight);
  return std::string_view(label).substr(date_length) == midnight ? label.substr(0, date_length) : "";
}

}  // namespace

Levels::Levels(std::vector<std::string> names, std::vector<double> numbers, std::string source, Kind kind)
    : names_(std::make_shared<const std::vector<std::string>>(std::move(names))),
      numbers_(std::move(numbers)),
      source_(std::move(source)),
      kind_(kind) {}

LevelsPtr Levels::sorted(std::vector<std::pair<std::string, double>> labels, std::string source) {
  const bool by_value =
      std::ranges::none_of(labels, [](const auto& label) { return std::isnan(label.second); });
  std::ranges::sort(labels, [by_value](const auto& a, const auto& b) {
    return by_value && a.second != b.second ? a.second < b.second : a.first < b.first;
  });
  std::vector<std::string> names;
  std::vector<double> numbers;
  for (auto& [name, number] : labels) {
    if (!names.empty() && names.back() == name) continue;
    names.push_back(std::move(name));
    numbers.push_back(number);
  }
  return std::make_shared<const Levels>(std::move(names), std::move(numbers), std::move(source));
}

LevelsPtr Levels::of_text(const std::string& text) {
  return std::make_shared<const Levels>(std::vector{text}, std::vector{std::nan("")}, text, Kind::literal);
}

bool Levels::are_numbers() const {
  return std::ranges::none_of(numbers_, [](double number) { return std::isnan(number); });
}

Positions Levels::codes_of(const Levels& other) const {
  Positions codes(other.size(), -1);
  if (&other == this) {
    std::iota(codes.begin(), codes.end(), 0);
    return codes;
  }
  for (auto code = static_cast<std::int32_t>(by_name_.size()); std::cmp_less(code, size()); ++code) {
    by_name_.emplace(names()[code], code);
    if (!(std::abs(numbers_[code]) < exact_integers)) continue;
    if (const auto [entry, is_new] = by_number_.emplace(numbers_[code], code); !is_new) entry->second = -1;
  }
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (const auto named = by_name_.find(other.names()[i]); named != by_name_.end()) {
      codes[i] = named->second;
    } else if (const auto valued = by_number_.find(other.numbers_[i]); valued != by_number_.end()) {
      codes[i] = valued->second;
    } else if (const std::string day = other_spelling(other.names()[i]);
               !day.empty() && by_name_.contains(day)) {
      codes[i] = by_name_.at(day);
    }
  }
  return codes;
}

bool fits(const Axis& a, const Axis& b) {
  if (a.size != b.size) return false;
  if (a.is_plain() || b.is_plain()) return a.kind != Axis::Kind::levels && b.kind != Axis::Kind::levels;
  if (a.kind != b.kind) return false;
  if (a.kind == Axis::Kind::rows) return a.column->table() == b.column->table();
  return a.levels == b.levels || a.levels->names() == b.levels->names();
}

bool fits(const Axes& a, const Axes& b) {
  return std::ranges::equal(a, b, [](const Axis& x, const Axis& y) { return fits(x, y); });
}

const Axis& richer(const Axis& a, const Axis& b) { return a.is_plain() ? b : a; }

Shape shape_of(const Axes& axes) {
  Shape shape;
  for (const Axis& axis : axes) shape.push_back(axis.size);
  return shape;
}

std::string describe(const Axes& axes) {
  if (axes.empty()) return "a single value";
  if (axes.size() == 1 && axes[0].is_plain())
    return format("a vector of {}", count_of(axes[0].size, "value"));
  if (axes.size() == 1) return format("one value for each of {}", describe(axes[0]));
  std::vector<std::string> lengths;
  for (const Axis& axis : axes)
    lengths.push_back(axis.is_plain() ? std::to_string(axis.size) : describe(axis));
  return format("an array of {}", join(lengths, " by "));
}

void check_size(double elements, Span where) {
  if (!(elements <= static_cast<double>(limit::array_elements))) {
    fail(where, format("this needs an array of {:.3g} elements, and the limit is {}", elements,
                       limit::array_elements));
  }
  require_memory(elements * sizeof(double), memory_for_arrays, where);
}

void check_size(const Shape& shape, Span where) {
  check_size(std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()), where);
}

}  // namespace bmi::model
