#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/column.hpp"

namespace bmi::data {

/// The origin of the values that come from no file.
constexpr std::string_view given_origin = "the given values";

ColumnPtr given_numbers(std::string name, std::vector<double> values, Shape shape);

/// An empty label is missing.
ColumnPtr given_labels(std::string name, std::vector<std::string> labels);

}  // namespace bmi::data
