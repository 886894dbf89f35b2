#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Laplace : LocationScaleLaw {
  using LocationScaleLaw::LocationScaleLaw;

  Expr log_density(Expr x) const override { return -over(abs(x - location), scale) - (log(scale) + ln2); }
  Expr log_cdf(Expr x) const override { return standard_log_cdf(standardise(x)); }
  Expr log_ccdf(Expr x) const override { return standard_log_cdf(-standardise(x)); }
  Expr quantile(Expr p) const override {
    return location + scale * select(p < 0.5, log(2 * p), -log(2 * (1 - p)));
  }

  static Expr standard_log_cdf(Expr z) {
    return select(z < 0, z - ln2, log1p(-0.5 * exp(-select(z < 0, 0, z))));
  }

  Squares information(const Differential& d) const override { return symmetric_information(d, 1, 1); }
};

}  // namespace

std::vector<Family> laplace_families() {
  return {{"laplace", {{"location"}, {"scale", Domain::positive}}, make<Laplace>}};
}

}  // namespace bmi::dist
