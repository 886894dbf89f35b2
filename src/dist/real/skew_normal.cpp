#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// 2 φ(z) Φ(shape z) / scale
struct SkewNormal : LocationScaleLaw {
  using LocationScaleLaw::LocationScaleLaw;
  Expr shape = args["shape"];

  Expr log_density(Expr x) const override {
    const Expr z = standardise(x);
    return log_inv_probit(shape * z) - 0.5 * square(z) - (log(scale) + (0.5 * log_two_pi - ln2));
  }

  Expr log_cdf(Expr x) const override { return log_skew_normal_cdf(standardise(x), shape); }
  Expr log_ccdf(Expr x) const override { return log_skew_normal_cdf(-standardise(x), -shape); }

  Expr draw(const Noise& noise) const override {
    const Expr z = noise.normal();
    return location + scale * select(noise.normal() < shape * z, z, -z);
  }
};

}  // namespace

std::vector<Family> skew_normal_families() {
  return {{"skew_normal", {{"location"}, {"scale", Domain::positive}, {"shape"}}, make<SkewNormal>}};
}

}  // namespace bmi::dist
