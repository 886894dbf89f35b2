#pragma once

#include "data/column.hpp"

namespace bmi::model {

/// `column` with so many rows: its own, and then those again. A single value becomes that number.
data::ColumnPtr resized_column(data::ColumnPtr column, std::size_t rows);

}  // namespace bmi::model
