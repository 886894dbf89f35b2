#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct HalfCauchy : Law {
  using Law::Law;
  Expr scale = args["scale"];

  Support support() const override { return reals(0); }
  Expr log_density(Expr x) const override {
    return -log1p_square(over(x, scale)) - (log(scale) + (log_pi - ln2));
  }
  Expr log_cdf(Expr x) const override { return log(atan2(x, scale) * (2 / pi)); }
  Expr log_ccdf(Expr x) const override { return log(atan2(scale, x) * (2 / pi)); }

  /// tan(πp / 2), with a cosine that keeps its digits in the tail.
  Expr quantile(Expr p) const override { return scale * sin(pi / 2 * p) / sin(pi / 2 * (1 - p)); }

  Squares information(const Differential& d) const override { return {{-ln2, d(log(scale))}}; }
};

}  // namespace

std::vector<Family> half_cauchy_families() {
  return {{"half_cauchy", {{"scale", Domain::positive}}, make<HalfCauchy>}};
}

}  // namespace bmi::dist
