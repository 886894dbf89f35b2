#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

/// Student's t with location 0 and scale 1, in terms of |T|, which the half t needs too.
struct StandardT {
  Expr df;

  Expr log_kernel(Expr z) const;
  Expr log_peak() const;  ///< The log density at 0.

  Expr log_within(Expr z) const;  ///< log P(|T| <= |z|)
  Expr log_beyond(Expr z) const;  ///< log P(|T| > |z|)

  /// The z > 0 with these two probabilities, which sum to 1 but each have their own digits.
  Expr distance(Expr within, Expr beyond) const;

  Expr draw(const Noise& noise) const;

  /// That of scale × T in the scale and the df, which is all in its magnitude.
  Squares information(const Differential& d, Expr scale) const;
};

}  // namespace bmi::dist
