#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Logistic : LocationScaleLaw {
  using LocationScaleLaw::LocationScaleLaw;

  Expr log_density(Expr x) const override {
    const Expr z = standardise(x);
    return z - 2 * softplus(z) - log(scale);
  }

  Expr log_cdf(Expr x) const override { return -softplus(-standardise(x)); }
  Expr log_ccdf(Expr x) const override { return -softplus(standardise(x)); }
  Expr quantile(Expr p) const override { return location + scale * logit(p); }

  Squares information(const Differential& d) const override {
    return symmetric_information(d, 1.0 / 3, (pi * pi + 3) / 9);
  }
};

}  // namespace

std::vector<Family> logistic_families() {
  return {{"logistic", {{"location"}, {"scale", Domain::positive}}, make<Logistic>}};
}

}  // namespace bmi::dist
