#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// Uniform in log x.
struct LogUniform : Law {
  using Law::Law;
  Expr lower = args["lower"];
  Expr upper = args["upper"];
  Expr width = log_ratio(upper, lower);

  static Expr log_ratio(Expr a, Expr b) { return select(a < 2 * b, log1p((a - b) / b), log(a) - log(b)); }

  Support support() const override { return reals(lower, upper); }
  Requirements requirements() const override { return {bounds_in_order()}; }
  Expr log_density(Expr x) const override { return -log(x) - log(width); }
  Expr log_cdf(Expr x) const override { return log(log_ratio(x, lower) / width); }
  Expr log_ccdf(Expr x) const override { return log(log_ratio(upper, x) / width); }
  Expr quantile(Expr p) const override { return exp(log(lower) + width * p); }
};

}  // namespace

std::vector<Family> log_uniform_families() {
  return {{"log_uniform", {{"lower", Domain::positive}, {"upper", Domain::positive}}, make<LogUniform>}};
}

}  // namespace bmi::dist
