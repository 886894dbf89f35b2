#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/data.hpp"
#include "data/column.hpp"
#include "data/file.hpp"

namespace bmi::data {

/// The origin of the values that come from no file.
constexpr std::string_view given_origin = "the given values";

ColumnPtr given_numbers(std::string name, std::vector<double> values, Shape shape);

/// `owner` keeps `values` alive.
ColumnPtr borrowed_numbers(std::string name, std::span<const double> values, Shape shape,
                           std::shared_ptr<const void> owner);

/// An empty label is missing.
ColumnPtr given_labels(std::string name, const std::vector<std::string>& labels);
ColumnPtr given_labels(std::string name, const std::vector<std::string>& labels, Shape shape);
ColumnPtr given_categorical(std::string name, Categorical labels);

/// Columns from the functions above, of one length, as the table of a file that has no text.
File given_table(const std::string& name, std::span<const ColumnPtr> columns);

}  // namespace bmi::data
