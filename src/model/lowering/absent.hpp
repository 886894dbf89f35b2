#pragma once

#include "model/lowering/context.hpp"

// Columns that the data lack, as columns whose cells are all missing.

namespace bmi::model {

/// A column called `header` on the rows of `beside`. It has the labels and the further axes of `like`, if
/// any.
data::ColumnPtr absent_column(std::string header, const data::ColumnPtr& beside,
                              const data::ColumnPtr& like = nullptr);

bool is_absent(const data::Column& column);

/// `Catalogue::bind`, but an outcome may be absent if some other column says how many rows it has.
std::vector<data::Binding> bind_without_outcomes(const data::Catalogue& catalogue, Requests statements);

}  // namespace bmi::model
