#pragma once

#include "data/column.hpp"

namespace bmi::data {

/// `values`, which are in no table, as one more column of the table of `beside`, if that is in one.
ColumnPtr on_rows_of(ColumnPtr beside, ColumnPtr values);

}  // namespace bmi::data
