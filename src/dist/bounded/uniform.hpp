#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

struct Uniform : Law {
  using Law::Law;
  Expr lower = args["lower"];
  Expr upper = args["upper"];
  Expr width = upper - lower;

  Support support() const override { return reals(lower, upper); }
  Requirements requirements() const override { return {bounds_in_order()}; }
  Expr log_density(Expr) const override { return -log(width); }
  Expr log_cdf(Expr x) const override { return log((x - lower) / width); }
  Expr log_ccdf(Expr x) const override { return log((upper - x) / width); }
  Expr quantile(Expr p) const override { return lower + width * p; }
};

}  // namespace bmi::dist
