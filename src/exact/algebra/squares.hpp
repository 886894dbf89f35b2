#pragma once

#include "exact/algebra/statistics.hpp"

namespace bmi::exact {

/// Numbers that are each a known multiple of the root of a `Scale`: one for all rows, or one for each.
struct Factors {
  std::vector<double> multiples;
  Positions kinds;  ///< Places in `scales`.
  std::vector<Scale> scales;
};

/// Adds the sum of weight × (factor × residual)², where no weight is positive, if the residuals are affine.
bool add_squares(Expr residual, const Factors& factors, std::span<const double> weights,
                 const Unknowns& unknowns, Statistics& statistics);

}  // namespace bmi::exact
