#include "dist/bounded/unit_law.hpp"
#include "dist/huge_shape.hpp"

namespace bmi::dist {
namespace {

/// x^(a - 1) (1 - x)^(b - 1) / B(a, b)
struct Beta : UnitLaw {
  using UnitLaw::UnitLaw;

  Expr log_density(Expr x) const override {
    if (needs_saddle(args, a + b, x) && (!(a + b)->varies || x->varies || largest(x) < 1)) {
      const Expr saddle = log_binomial_saddle(a, b, x) - log(x) - log1m(x) + log(a / (a + b) * b);
      return select(a + b > 0, saddle, -infinity);  // The shapes can underflow while their logs do not.
    }
    return xlogy(a - 1, x) + xlog1m(b - 1, x) - lbeta(a, b);
  }

  Expr log_cdf(Expr x) const override { return log_beta_cdf(a, b, x, complement(x)); }
  Expr log_ccdf(Expr x) const override { return log_beta_cdf(b, a, complement(x), x); }
  Expr quantile(Expr p) const override { return beta_quantile(a, b, p); }
  Expr draw(const Noise& noise) const override { return noise.beta(a, b); }

  Squares information(const Differential& d) const override {
    const Expr shared = polygamma(1, a + b);
    const Expr in_a = -polygamma_difference(1, a, b);
    const Expr in_b = -polygamma_difference(1, b, a);
    return {{log(in_a), d(a) - shared / in_a * d(b)}, {log(in_b - square(shared) / in_a), d(b)}};
  }
};

}  // namespace

std::vector<Family> beta_families() {
  return {{"beta", {{"a", Domain::positive}, {"b", Domain::positive}}, make<Beta>}};
}

}  // namespace bmi::dist
