#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct HalfNormal : Law {
  using Law::Law;
  Expr scale = args["scale"];

  Support support() const override { return reals(0); }

  Expr log_density(Expr x) const override {
    return -0.5 * square(over(x, scale)) - (log(scale) + (0.5 * log_two_pi - ln2));
  }

  Expr log_cdf(Expr x) const override { return log(erf(over(x, scale * std::numbers::sqrt2))); }
  Expr log_ccdf(Expr x) const override { return ln2 + log_inv_probit(-over(x, scale)); }
  Expr quantile(Expr p) const override { return scale * sqrt(2 * gamma_quantile(0.5, p)); }
  Expr draw(const Noise& noise) const override { return scale * abs(noise.normal()); }

  Squares information(const Differential& d) const override { return {{ln2, d(log(scale))}}; }
};

}  // namespace

std::vector<Family> half_normal_families() {
  return {{"half_normal", {{"scale", Domain::positive}}, make<HalfNormal>}};
}

}  // namespace bmi::dist
