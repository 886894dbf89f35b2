#pragma once

#include "exec/code.hpp"
#include "graph/expr.hpp"

namespace bmi::exec {

/// A constant matrix with a row for each row of a pass, and the kernels that multiply by it.
struct TallMatrix {
  MatrixKernels kernels;
  Detail detail;
};

/// Chooses a layout for the row-major values of a known `node`, which must live as long as `code`. The
/// programs of one graph share it.
TallMatrix lay_out(Code& code, graph::Expr node, const double* matrix, std::size_t rows);

}  // namespace bmi::exec
