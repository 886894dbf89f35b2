#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <ostream>
#include <string>

#include "base/format.hpp"
#include "bmi/data.hpp"
#include "data/catalogue.hpp"

namespace bmi::testing {

inline std::string describe(const Diagnostic& fault) {
  return format("{}:{}:{}: {}; {}", fault.where.file, fault.where.line, fault.where.column, fault.message,
                fault.hint);
}

/// What `action` returns, or the error that it throws.
template <typename Action>
std::string outcome_of(Action action) {
  try {
    return action();
  } catch (const Error& error) {
    return describe(error.diagnostic());
  }
}

/// The column's numbers, or why it has none.
inline std::string numbers_in(const data::ColumnPtr& column) {
  if (!column) return "no such column";
  if (!column->numbers()) return describe(column->why_not_numbers());
  std::vector<std::string> parts;
  for (const double value : *column->numbers()) parts.push_back(format("{}", value));
  return join(parts, " ");
}

inline data::ColumnPtr column_y(const std::string& text, const ReadOptions& options = {}) {
  return Data().read(text, "d", options).catalogue().find("y");
}

/// The numbers under `y` in a file named `d`, or the error on the way to them.
inline std::string read_y(const std::string& text, const ReadOptions& options = {}) {
  return outcome_of([&] { return numbers_in(column_y(text, options)); });
}

inline void check_says(const std::string& message, std::string_view part) {
  INFO(message);
  CHECK(message.find(part) != std::string::npos);
}

struct Refusal {
  std::string text;
  std::string place;
  std::string says;
};

inline void check_refusals(std::initializer_list<Refusal> refusals) {
  for (const Refusal& refusal : refusals) {
    INFO(refusal.text);
    check_says(read_y(refusal.text), format("d:{}:", refusal.place));
    check_says(read_y(refusal.text), refusal.says);
  }
}

}  // namespace bmi::testing
