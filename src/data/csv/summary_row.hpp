#pragma once

#include <functional>
#include <optional>

#include "data/csv/records.hpp"

namespace bmi::data {

using FieldAt = std::function<Field(std::size_t row, std::size_t column)>;

/// A spreadsheet's last row of sums or means would pass for one more observation. If a table ends with one,
/// this is the cell that labels it, which may be empty.
std::optional<Field> find_summary_row(std::size_t rows, std::size_t columns, const FieldAt& field);

}  // namespace bmi::data
