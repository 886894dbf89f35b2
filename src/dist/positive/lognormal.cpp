#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Lognormal : Law {
  using Law::Law;
  Expr meanlog = args["meanlog"];
  Expr sdlog = args["sdlog"];

  Expr standardise(Expr x) const { return over(log(x) - meanlog, sdlog); }

  Support support() const override { return reals(0); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x); }

  Expr log_density(Expr x) const override {
    return -0.5 * square(standardise(x)) - log(x) - (log(sdlog) + 0.5 * log_two_pi);
  }

  Expr log_cdf(Expr x) const override { return log_inv_probit(standardise(x)); }
  Expr log_ccdf(Expr x) const override { return log_inv_probit(-standardise(x)); }
  Expr quantile(Expr p) const override { return exp(meanlog + sdlog * probit(p)); }
  Expr draw(const Noise& noise) const override { return exp(meanlog + sdlog * noise.normal()); }
  std::optional<LocationScale> location_scale() const override { return LocationScale{meanlog, sdlog, true}; }

  Squares information(const Differential& d) const override {
    return {{-2 * log(sdlog), d(meanlog)}, {ln2, d(log(sdlog))}};
  }
};

}  // namespace

std::vector<Family> lognormal_families() {
  return {{"lognormal", {{"meanlog"}, {"sdlog", Domain::positive}}, make<Lognormal>}};
}

}  // namespace bmi::dist
