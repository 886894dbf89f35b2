#pragma once

#include "model/lowering/context.hpp"

// Columns that the data lack, as columns whose cells are all missing.

namespace bmi::model {

/// A column called `header` on the rows of `beside`. It has the labels and the further axes of `like`, if
/// any.
data::ColumnPtr absent_column(std::string header, const data::ColumnPtr& beside,
                              const data::ColumnPtr& like = nullptr);

bool is_absent(const data::Column& column);

/// Whether a host gave the column, or the one that it stands for, its levels in order.
bool has_ordered_levels(const data::Column& column);

}  // namespace bmi::model
