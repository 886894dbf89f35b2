#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Bernoulli : Law {
  using Law::Law;
  Expr p = args["p"];

  Support support() const override { return integers(0, 1); }

  Expr log_density(Expr x) const override {
    // With a symmetric link, a sign chooses between the two logs and each row needs only one.
    if (p->size >= x->size) {
      if (is_call(p, math::Fn::inv_logit)) return -softplus((1 - 2 * x) * p->args[0]);
      if (is_call(p, math::Fn::inv_probit)) return log_inv_probit((2 * x - 1) * p->args[0]);
    }
    return xlogy(x, p) + xlog1m(1 - x, p);
  }

  Expr log_cdf(Expr) const override { return log1m(p); }
  Expr log_ccdf(Expr) const override { return log(p); }
  Expr quantile(Expr level) const override { return level * (1 - step_tolerance) > complement(p); }

  Squares information(const Differential& d) const override { return {{log(p) + log1m(p), d(logit(p))}}; }
};

}  // namespace

std::vector<Family> bernoulli_families() {
  return {{"bernoulli", {{"p", Domain::probability}}, make<Bernoulli>}};
}

}  // namespace bmi::dist
