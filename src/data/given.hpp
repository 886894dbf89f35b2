#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/column.hpp"

namespace bmi::data {

/// The origin of the values that come from no file.
constexpr std::string_view given_origin = "the given values";

ColumnPtr given_numbers(std::string name, std::vector<double> values, Shape shape);

/// `owner` keeps `values` alive.
ColumnPtr borrowed_numbers(std::string name, std::span<const double> values, Shape shape,
                           std::shared_ptr<const void> owner);

/// An empty label is missing.
ColumnPtr given_labels(std::string name, std::vector<std::string> labels);
ColumnPtr given_labels(std::string name, std::vector<std::string> labels, Shape shape);

}  // namespace bmi::data
