#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

/// A law with scalar arguments and finitely many integer outcomes, whose cdf is a sum over them. It has a cdf
/// only if ranges bound the outcomes and the sum fits in memory.
class FiniteLaw : public Law {
 public:
  using Law::Law;

  bool has_cdf() const final;
  Expr log_cdf(Expr x) const final;
  Expr log_ccdf(Expr x) const final;
  Squares information(const Differential& d) const final;

 protected:
  /// Each member's log mass at every one of a run of outcomes, from the least.
  virtual Expr log_masses(Expr candidates) const;

 private:
  Expr candidates() const;
};

/// log P(X <= x) and log P(X > x), from a vector of outcomes and each member's log masses for them.
Expr log_mass_up_to(Expr x, Expr outcomes, Expr log_masses);
Expr log_mass_above(Expr x, Expr outcomes, Expr log_masses);

}  // namespace bmi::dist
