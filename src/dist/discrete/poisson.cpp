#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Poisson : Law {
  using Law::Law;
  Expr rate = args["rate"];

  Support support() const override { return integers(0); }

  Expr log_density(Expr x) const override {
    return is_huge(x) ? log_poisson_saddle(x, rate) : xlogy(x, rate) - rate - lgamma(x + 1);
  }

  Expr log_cdf(Expr x) const override { return log_gamma_q(x + 1, rate); }
  Expr log_ccdf(Expr x) const override { return log_gamma_p(x + 1, rate); }
  Expr draw(const Noise& noise) const override { return noise.poisson(rate); }

  Squares information(const Differential& d) const override { return {{log(rate), d(log(rate))}}; }
};

}  // namespace

std::vector<Family> poisson_families() {
  return {{"poisson", {{"rate", Domain::non_negative}}, make<Poisson>}};
}

}  // namespace bmi::dist
