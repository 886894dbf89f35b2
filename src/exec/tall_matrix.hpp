#pragma once

#include "exec/code.hpp"

namespace bmi::exec {

/// A constant matrix with a row for each row of a pass, and the kernels that multiply by it.
struct TallMatrix {
  MatrixKernels kernels;
  Detail detail;
};

/// Chooses a layout for a row-major matrix, which must live as long as `code`.
TallMatrix lay_out(Code& code, const double* matrix, std::size_t rows, std::size_t columns);

}  // namespace bmi::exec
