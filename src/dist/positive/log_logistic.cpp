#include <cmath>

#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// P(X > x) = 1 / (1 + (x / scale)^shape)
struct LogLogistic : Law {
  using Law::Law;
  Expr shape = args["shape"];
  Expr scale = args["scale"];

  Expr log_odds(Expr x) const { return shape * (log(x) - log(scale)); }

  Support support() const override { return reals(0); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x, shape); }

  Expr log_density(Expr x) const override {
    return xlogy(shape - 1, x) + 2 * log_ccdf(x) + (log(shape) - shape * log(scale));
  }

  Expr log_cdf(Expr x) const override { return -softplus(-log_odds(x)); }
  Expr log_ccdf(Expr x) const override { return -softplus(log_odds(x)); }
  Expr quantile(Expr p) const override { return scale * exp(logit(p) / shape); }

  Squares information(const Differential& d) const override {
    return {{0, shape * d(log(scale)) / std::numbers::sqrt3},
            {0, std::sqrt(pi * pi + 3) / 3 * d(log(shape))}};
  }
};

}  // namespace

std::vector<Family> log_logistic_families() {
  return {{"log_logistic", {{"shape", Domain::positive}, {"scale", Domain::positive}}, make<LogLogistic>}};
}

}  // namespace bmi::dist
