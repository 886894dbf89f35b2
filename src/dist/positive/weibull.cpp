#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// P(X > x) = exp(-(x / scale)^shape)
struct Weibull : Law {
  using Law::Law;
  Expr shape = args["shape"];
  Expr scale = args["scale"];

  /// As a difference of logs, since that of the data is found once and that of an `exp` is free.
  Expr log_cumulative_hazard(Expr x) const { return shape * (log(x) - log(scale)); }

  Support support() const override { return reals(0); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x, shape); }

  Expr log_density(Expr x) const override {
    return xlogy(shape - 1, x) + log_ccdf(x) + (log(shape) - shape * log(scale));
  }

  Expr log_cdf(Expr x) const override { return log_inv_cloglog(log_cumulative_hazard(x)); }
  Expr log_ccdf(Expr x) const override { return -exp(log_cumulative_hazard(x)); }
  Expr quantile(Expr p) const override { return scale * pow(-log1m(p), 1 / shape); }

  Squares information(const Differential& d) const override {
    return {{0, shape * d(log(scale)) - (1 - egamma) * d(log(shape))}, {log_zeta_two, d(log(shape))}};
  }
};

}  // namespace

std::vector<Family> weibull_families() {
  return {{"weibull", {{"shape", Domain::positive}, {"scale", Domain::positive}}, make<Weibull>}};
}

}  // namespace bmi::dist
