#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// The number of failures before a success.
struct Geometric : Law {
  using Law::Law;
  Expr p = args["p"];

  Support support() const override { return integers(0); }
  Expr log_density(Expr x) const override { return xlog1m(x, p) + log(p); }
  Expr log_cdf(Expr x) const override { return log1mexp(log_ccdf(x)); }
  Expr log_ccdf(Expr x) const override { return (x + 1) * log1m(p); }

  Expr quantile(Expr level) const override {
    return max(0, ceil(abs(log1m(level) / log1m(p)) * (1 - step_tolerance)) - 1);
  }

  Squares information(const Differential& d) const override { return {{log1m(p), d(logit(p))}}; }
};

}  // namespace

std::vector<Family> geometric_families() {
  return {{"geometric", {{"p", Domain::probability}}, make<Geometric>}};
}

}  // namespace bmi::dist
