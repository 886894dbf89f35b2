#pragma once

#include "dist/conditions.hpp"

namespace bmi::dist {

/// A law on 0 to 1 whose density is like x^(a - 1) near 0, and like (1 - x)^(b - 1) near 1.
struct UnitLaw : Law {
  using Law::Law;
  Expr a = args["a"];
  Expr b = args["b"];

  Support support() const override { return reals(0, 1); }

  Requirements outcome_requirements(Expr x) const override {
    Requirements all = in_support_off_zero(x, a);
    all.push_back(outcome_must("be below 1", or_is_one(is_below(x, 1), b), x));
    return all;
  }
};

}  // namespace bmi::dist
