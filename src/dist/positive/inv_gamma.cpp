#include "dist/positive/gamma.hpp"

#include "dist/huge_shape.hpp"

namespace bmi::dist {
namespace {

/// The reciprocal of a gamma variable whose rate is `scale`.
struct InvGamma : Law {
  using Law::Law;
  Expr shape = args["shape"];
  Expr scale = args["scale"];

  Support support() const override { return reals(0); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x); }

  Expr log_density(Expr x) const override {
    if (needs_saddle(args, shape, x)) return log_poisson_saddle(shape, scale / x) - log(x) + log(shape);
    return -(shape + 1) * log(x) - over(scale, x) + (shape * log(scale) - lgamma(shape));
  }

  Expr log_cdf(Expr x) const override { return log_gamma_q(shape, scale / x); }
  Expr log_ccdf(Expr x) const override { return log_gamma_p(shape, scale / x); }

  /// The closed form needs 1 - p, which loses the digits of a small p.
  Expr quantile(Expr p) const override {
    return p->range.lower > 1e-4 ? scale / gamma_quantile(shape, 1 - p) : Law::quantile(p);
  }

  Expr draw(const Noise& noise) const override { return exp(log(scale) - noise.log_gamma(shape)); }

  Squares information(const Differential& d) const override {
    return gamma_information(d, shape, log(scale));
  }
};

}  // namespace

std::vector<Family> inv_gamma_families() {
  return {{"inv_gamma", {{"shape", Domain::positive}, {"scale", Domain::positive}}, make<InvGamma>}};
}

}  // namespace bmi::dist
