#pragma once

#include <vector>

#include "base/shape.hpp"

// Lists of row-major positions, for gathers.

namespace bmi::model {

/// Those of every element of `shape`, when a step along each axis moves `strides`.
Positions strided_positions(const Shape& shape, const std::vector<std::size_t>& strides);

/// Those of the elements of these rows, in an array whose rows have `width` elements.
Positions row_positions(const Positions& rows, std::size_t width);

}  // namespace bmi::model
