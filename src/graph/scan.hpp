#pragma once

#include "graph/expr.hpp"

// A recurrence is written on whole arrays, as x = step(x), where no element depends on itself however
// indirectly. So lags, several carries, either direction and nested loops are all one op; the executor finds
// the order of the elements. Only what depends on x stays inside, and the rest runs as array ops.

namespace bmi::graph {

/// The array x with x = step, where `step` has the shape of the input `carry`, which stands for x in it.
/// It is a `linear_scan` when `step` is affine in `carry`.
Expr scan(Expr carry, Expr step);

/// The array x with x = offset + Ax, where A[rows[k], columns[k]] = coefficients[k]. The node's arguments
/// are the offset and the coefficients. The entries are applied in the order given, x[rows[k]] +=
/// coefficients[k] * x[columns[k]], so every entry of a row must come before any that reads it.
Expr linear_scan(Expr offset, Expr coefficients, Positions rows, Positions columns);

/// The solution of `unknowns[i] = definitions[i]`, where the unknowns are inputs that may appear in any of
/// the definitions. Those that depend on one another become a scan, and the others are substituted.
std::vector<Expr> resolve(std::span<const Expr> unknowns, std::span<const Expr> definitions);

}  // namespace bmi::graph
