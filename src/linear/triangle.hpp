#pragma once

#include <span>
#include <vector>

namespace bmi::linear {

/// The upper triangular R, row by row, with RᵀR = MᵀM. `columns` holds M a column at a time, and is used up.
/// A column that those before it explain to within rounding gets a row of zeros.
std::vector<double> triangle_of(std::span<double> columns, std::size_t width);

}  // namespace bmi::linear
