#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// The distribution of maxima: its long tail is on the right.
struct Gumbel : LocationScaleLaw {
  using LocationScaleLaw::LocationScaleLaw;

  Expr log_density(Expr x) const override {
    const Expr minus_z = over(location - x, scale);
    return minus_z - exp(minus_z) - log(scale);
  }

  Expr log_cdf(Expr x) const override { return -exp(-standardise(x)); }
  Expr log_ccdf(Expr x) const override { return log_inv_cloglog(-standardise(x)); }
  Expr quantile(Expr p) const override { return location - scale * log(-log(p)); }

  Squares information(const Differential& d) const override {
    return {{-2 * log(scale), d(location) - (1 - egamma) * d(scale)}, {log_zeta_two, d(log(scale))}};
  }
};

}  // namespace

std::vector<Family> gumbel_families() {
  return {{"gumbel", {{"location"}, {"scale", Domain::positive}}, make<Gumbel>}};
}

}  // namespace bmi::dist
