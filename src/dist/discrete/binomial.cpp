#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Binomial : Law {
  using Law::Law;
  Expr n = args["n"];
  Expr p = args["p"];

  Support support() const override { return integers(0, n); }

  Expr log_density(Expr x) const override {
    if (is_huge(n)) return log_binomial_saddle(x, n - x, p);
    if (is_call(p, math::Fn::inv_logit)) {
      const Expr log_odds = p->args[0];
      return chain(x, log_odds) - n * softplus(log_odds) + lchoose(n, x);
    }
    return xlogy(x, p) + xlog1m(n - x, p) + lchoose(n, x);
  }

  Expr log_cdf(Expr x) const override { return log_beta_cdf(n - x, x + 1, complement(p), p); }
  Expr log_ccdf(Expr x) const override { return log_beta_cdf(x + 1, n - x, p, complement(p)); }
  Expr draw(const Noise& noise) const override { return noise.binomial(n, p); }

  Squares information(const Differential& d) const override {
    return {{log(n) + (log(p) + log1m(p)), d(logit(p))}};
  }
};

}  // namespace

std::vector<Family> binomial_families() {
  return {{"binomial", {{"n", Domain::count}, {"p", Domain::probability}}, make<Binomial>}};
}

}  // namespace bmi::dist
