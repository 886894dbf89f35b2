#include "dist/batch.hpp"
#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// Each vector of `x` with one more element, at its start or its end.
Expr extended(Expr x, double value, bool at_start) {
  const std::size_t length = x->shape.back();
  const auto added = static_cast<std::int32_t>(x->size);
  Positions positions;
  for (std::size_t i = 0; i < x->size; ++i) {
    if (at_start && i % length == 0) positions.push_back(added);
    positions.push_back(static_cast<std::int32_t>(i));
    if (!at_start && (i + 1) % length == 0) positions.push_back(added);
  }
  const Expr pieces[] = {x, x->graph->constant(value)};
  return gather(graph::concat(pieces), std::move(positions), joined(leading_axes(x->shape, 1), {length + 1}));
}

/// P(X <= k) = inv_logit(cutpoints[k] - eta)
struct OrderedLogistic : Law {
  using Law::Law;
  Expr eta = args["eta"];
  Expr cutpoints = args["cutpoints"];

  Support support() const override { return integers(1, static_cast<double>(cutpoints->shape.back() + 1)); }

  /// The difference of two cdfs as a product, which does not cancel: F(b) - F(a) = F(b) F(-a) (1 - exp(a -
  /// b)).
  Expr log_density(Expr x) const override {
    const Expr below = extended(cutpoints, -infinity, true);
    const Expr above = extended(cutpoints, infinity, false);
    return pick(log1mexp(below - above), x) - softplus(eta - pick(above, x)) - softplus(pick(below, x) - eta);
  }

  Expr log_cdf(Expr x) const override { return -softplus(eta - pick(cutpoints, x)); }
  Expr log_ccdf(Expr x) const override { return -softplus(pick(cutpoints, x) - eta); }

  Expr quantile(Expr p) const override {
    const auto [latent, cutpoint] = aligned_with_vector(eta + logit(p * (1 - step_tolerance)), cutpoints);
    return 1 + sum_last(cutpoint < latent);
  }

  Squares information(const Differential& d) const override {
    const auto [latent, below] = aligned_with_vector(eta, extended(cutpoints, -infinity, true));
    const Expr above = for_batch(extended(cutpoints, infinity, false), below->shape);
    const Expr log_masses = log1mexp(below - above) - softplus(latent - above) - softplus(below - latent);
    return {{log_masses, d(log_masses), 1}};
  }
};

}  // namespace

std::vector<Family> ordered_logistic_families() {
  return {{"ordered_logistic", {{"eta"}, {"cutpoints", Domain::ascending}}, make<OrderedLogistic>}};
}

}  // namespace bmi::dist
