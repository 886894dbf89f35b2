#pragma once

#include <map>

#include "exact/algebra/kernel.hpp"
#include "exact/algebra/unknowns.hpp"

namespace bmi::exact {

/// The factor s^exponent in a precision, where s is an unknown. An exponent of 0 means that there is none.
struct Scale {
  Column column = 0;
  double exponent = 0;

  bool operator==(const Scale&) const = default;
};

/// The terms -precision s^exponent row² / 2 that tie several unknowns together.
struct Squares {
  LinearRows rows;
  std::vector<double> precisions;
  std::vector<Scale> scales;
  std::size_t compressed_rows =
      0;  ///< Those that have been replaced by fewer, and left their rounding behind.
};

/// The terms -precision rᵀPr / 2, where P is a positive definite unknown or its inverse, and r is affine in
/// other unknowns. Each r is a run of as many rows as P has.
struct VectorSquares {
  LinearRows rows;
  std::vector<double> precisions;
};

/// The terms in a positive definite unknown S, unsummed: multiples of log |S|, and of tr(M S) or tr(M S⁻¹).
struct MatrixTerms {
  std::vector<Expr> determinants;
  std::vector<Expr> traces;
  std::map<std::size_t, VectorSquares> squares;  ///< By the matrix's place in its batch.
  bool of_inverse = false;
};

/// All that a log density says about its unknowns, if it is a sum of terms of these kinds and a constant.
struct Statistics {
  std::vector<Kernel> kernels;  ///< One for each column.
  Squares squares;
  std::map<Column, MatrixTerms> matrices;  ///< By the first column of the unknown.

  /// The scale of each normal prior that has just one, by its unknown. A term with another scale can be
  /// declined from this, before the work of expanding it.
  std::unordered_map<Expr, Scale> prior_scales;
};

/// Adds sum(log_density) to `statistics`, whose bounds must be final, or throws `Obstacle`. If it is a prior,
/// `own` is its unknown.
void add_terms(Expr log_density, Expr own, const Unknowns& unknowns, Statistics& statistics);

}  // namespace bmi::exact
