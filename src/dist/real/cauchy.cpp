#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Cauchy : LocationScaleLaw {
  using LocationScaleLaw::LocationScaleLaw;

  Expr log_density(Expr x) const override { return -log1p_square(standardise(x)) - (log(scale) + log_pi); }
  Expr log_cdf(Expr x) const override { return standard_log_cdf(standardise(x)); }
  Expr log_ccdf(Expr x) const override { return standard_log_cdf(-standardise(x)); }

  /// tan(π(p - 1/2)), with a cosine that keeps its digits in the tails.
  Expr quantile(Expr p) const override {
    return location + scale * sin(pi * (p - 0.5)) / sin(pi * min(p, 1 - p));
  }

  static Expr standard_log_cdf(Expr z) {
    const Expr smaller_tail = atan2(1, select(z < 0, -z, z)) / pi;
    return select(z < 0, log(smaller_tail), log1m(smaller_tail));
  }

  Squares information(const Differential& d) const override { return symmetric_information(d, 0.5, 0.5); }
};

}  // namespace

std::vector<Family> cauchy_families() {
  return {{"cauchy", {{"location"}, {"scale", Domain::positive}}, make<Cauchy>}};
}

}  // namespace bmi::dist
