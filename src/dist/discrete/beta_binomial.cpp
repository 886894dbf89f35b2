#include "dist/discrete/finite_law.hpp"

namespace bmi::dist {
namespace {

/// A binomial whose probability is drawn from beta(a, b).
struct BetaBinomial : FiniteLaw {
  using FiniteLaw::FiniteLaw;
  Expr n = args["n"];
  Expr a = args["a"];
  Expr b = args["b"];

  Support support() const override { return integers(0, n); }

  Expr log_density(Expr x) const override {
    return log_multisets(a, x) + log_multisets(b, n - x) - log_multisets(a + b, n);
  }

  Expr draw(const Noise& noise) const override { return noise.binomial(n, noise.beta(a, b)); }
};

}  // namespace

std::vector<Family> beta_binomial_families() {
  return {{"beta_binomial",
           {{"n", Domain::count}, {"a", Domain::positive}, {"b", Domain::positive}},
           make<BetaBinomial>}};
}

}  // namespace bmi::dist
