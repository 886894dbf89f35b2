#include "dist/discrete/categorical.hpp"

#include "dist/batch.hpp"
#include "dist/discrete/finite_law.hpp"

namespace bmi::dist {
namespace {

struct Categorical : Law {
  using Law::Law;
  Expr p = args["p"];
  std::size_t count = p->shape.back();

  Support support() const override { return integers(1, static_cast<double>(count)); }
  Expr log_density(Expr x) const override { return pick(log(p), x); }
  Expr log_cdf(Expr x) const override { return log_mass_up_to(x, sequence(args.graph, 1, count), log(p)); }
  Expr log_ccdf(Expr x) const override { return log_mass_above(x, sequence(args.graph, 1, count), log(p)); }
  Expr quantile(Expr level) const override { return category_at(level, p); }

  Squares information(const Differential& d) const override { return {{log(p), d(log(p)), 1}}; }
};

}  // namespace

Expr category_at(Expr p, Expr weights) {
  const auto [needed, reached] =
      aligned_with_vector(p * (1 - step_tolerance) * sum_last(weights), cumsum_last(weights));
  return 1 + sum_last(reached < needed);
}

std::vector<Family> categorical_families() {
  return {{"categorical", {{"p", Domain::simplex}}, make<Categorical>}};
}

}  // namespace bmi::dist
