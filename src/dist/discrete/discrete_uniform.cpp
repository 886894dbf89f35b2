#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// Both bounds are outcomes.
struct DiscreteUniform : Law {
  using Law::Law;
  Expr lower = args["lower"];
  Expr upper = args["upper"];
  Expr count = upper - lower + 1;

  Support support() const override { return integers(lower, upper); }
  Requirements requirements() const override { return {bounds_in_order()}; }
  Expr log_density(Expr) const override { return -log(count); }
  Expr log_cdf(Expr x) const override { return log((x - lower + 1) / count); }
  Expr log_ccdf(Expr x) const override { return log((upper - x) / count); }
  Expr quantile(Expr p) const override { return lower + (ceil(p * count * (1 - step_tolerance)) - 1); }
  Expr draw(const Noise& noise) const override { return min(upper, lower + floor(noise.uniform() * count)); }
};

}  // namespace

std::vector<Family> discrete_uniform_families() {
  return {
      {"discrete_uniform", {{"lower", Domain::integer}, {"upper", Domain::integer}}, make<DiscreteUniform>}};
}

}  // namespace bmi::dist
