#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// P(X > x) = (minimum / x)^shape
struct Pareto : Law {
  using Law::Law;
  Expr minimum = args["minimum"];
  Expr shape = args["shape"];

  Support support() const override { return reals(minimum); }
  Expr log_density(Expr x) const override { return log_ccdf(x) - log(x) + log(shape); }
  Expr log_cdf(Expr x) const override { return log1mexp(-shape * log1p((x - minimum) / minimum)); }
  Expr log_ccdf(Expr x) const override { return shape * (log(minimum) - log(x)); }
  Expr quantile(Expr p) const override { return minimum * exp(-log1m(p) / shape); }

  Squares information(const Differential& d) const override { return {{0, d(log(shape))}}; }
};

}  // namespace

std::vector<Family> pareto_families() {
  return {{"pareto", {{"minimum", Domain::positive}, {"shape", Domain::positive}}, make<Pareto>}};
}

}  // namespace bmi::dist
