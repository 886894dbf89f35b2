#pragma once

#include <span>

#include "data/file.hpp"

namespace bmi::data {

/// Checks the rows of a CSV or TSV file, without converting any cell. `threads` is as in `ReadOptions`.
std::vector<Entry> read_table(std::shared_ptr<const Source> source, MissingWords missing, int threads);

/// Says that these columns will be asked for, so that those of each table are converted in one sweep.
void convert_together(std::span<const ColumnPtr> columns);

/// The numbers of columns of one length, as a matrix in row-major order. Throws if a cell is not a number.
Values side_by_side(std::span<const ColumnPtr> columns);

}  // namespace bmi::data
