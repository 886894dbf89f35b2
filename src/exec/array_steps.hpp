#pragma once

#include "exec/code.hpp"
#include "graph/expr.hpp"

// The operations that need their operands complete, and so stand outside the passes.

namespace bmi::exec {

/// How many matrices `x` holds.
std::size_t batch_size(graph::Expr x);

/// The sizes of one product in a `matmul`.
ProductSize product_size(graph::Expr matmul);

/// An operand of a `matmul`, after any transposition.
MatrixView matrix_view(const double* data, graph::Expr operand, bool transposed);

/// Computes `node` at `out` from its arguments. Of a matrix operation, it does the first `batch` items.
Step array_step(Code& code, graph::Expr node, std::span<const Address> args, Slot out, std::size_t batch);

/// Roughly how many arithmetic operations `node` takes, other than in the body of a scan.
double operation_count(graph::Expr node);

}  // namespace bmi::exec
