#pragma once

#include <span>

#include "exec/simd/kernels.hpp"
#include "graph/expr.hpp"

namespace bmi::exec {

/// Solves a `linear_scan`.
class LinearRecurrence {
 public:
  LinearRecurrence(graph::Expr node, const Kernels& kernels);

  void solve(std::span<double> x, const double* offset, const double* coefficients) const;

 private:
  bool solve_chain(double* x, const double* coefficients) const;
  void apply_entries(double* x, const double* coefficients) const;

  graph::SharedPositions rows_;
  graph::SharedPositions columns_;
  const Kernels* kernels_;
  std::ptrdiff_t direction_;  ///< 1 or -1 in a long chain, where each element reads only the last. Else 0.
  bool has_one_coefficient_;
};

}  // namespace bmi::exec
