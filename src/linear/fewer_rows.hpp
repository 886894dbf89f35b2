#pragma once

#include <functional>

#include "linear/row.hpp"

namespace bmi::linear {

/// Fills in a row, and returns its kind. It is asked for each row twice.
using RowSource = std::function<std::int32_t(std::size_t which, Row& row)>;
using RowSink = std::function<void(const Row& row, std::int32_t kind)>;

/// Gives `sink` rows whose squares, kind by kind, have the same sum as those of the `count` rows of `source`:
/// a triangle for each set of columns, and then for each kind one row with no columns. It returns false,
/// having given none, unless they are at most half as many and no square overflows or underflows.
bool fewer_rows(std::size_t count, std::size_t kinds, const RowSource& source, const RowSink& sink);

}  // namespace bmi::linear
