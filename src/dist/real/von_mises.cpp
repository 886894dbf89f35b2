#include <cmath>

#include "dist/conditions.hpp"
#include "graph/differentiate.hpp"
#include "graph/traverse.hpp"

namespace bmi::dist {
namespace {

/// An angle from the mean, by Wood's (1994) rejection sampler. It is written in w = 1 - cos(angle), which
/// keeps its digits when kappa is large.
double draw_angle(Rng& rng, std::span<const double> arguments) {
  const double kappa = arguments[0];
  const double b = 1 / (2 * kappa + std::hypot(2 * kappa, 1.0));
  if (!(b > 0 && b <= 1)) return not_a_number;
  const double best = 2 * b / (1 + b);
  while (true) {
    const double slope = std::tan(pi * (rng.uniform() - 0.5));
    const double w = 2 / (1 + 1 / (b * slope * slope));
    const double log_ratio = kappa * (best - w) + std::log((best + w - best * w) / (best * (2 - best)));
    if (-rng.exponential() <= log_ratio) return 2 * std::atan(std::sqrt(b) * slope);
  }
}

/// exp(kappa cos(x - mean)) / (2π I₀(kappa))
struct VonMises : Law {
  using Law::Law;
  Expr mean = args["mean"];
  Expr kappa = args["kappa"];

  Support support() const override { return reals(mean - pi, mean + pi); }

  /// The density is periodic, so any angle can be observed.
  Requirements outcome_requirements(Expr x) const override { return in_support(*this, reals(), x); }

  Expr log_density(Expr x) const override {
    return -2 * kappa * square(sin(0.5 * (x - mean))) - (log_bessel_i0e(kappa) + log_two_pi);
  }

  Expr log_cdf(Expr x) const override { return log(von_mises_cdf(x - mean, kappa)); }
  Expr log_ccdf(Expr x) const override { return log(von_mises_cdf(mean - x, kappa)); }
  Expr draw(const Noise& noise) const override { return mean + noise.sample(draw_angle, {kappa}); }

  /// That in kappa is the variance of the cosine, which is the derivative of its mean.
  Squares information(const Differential& d) const override {
    const Expr any = args.graph.input(kappa->shape, kappa->range);
    graph::Substitution at_kappa;
    at_kappa.replace(any, kappa);
    const Expr variance = at_kappa(graph::gradient(log_bessel_i0e_dx(any), {&any, 1})[0]);
    return {{log(kappa) + log1p(log_bessel_i0e_dx(kappa)), d(mean)}, {log(variance), d(kappa)}};
  }
};

}  // namespace

std::vector<Family> von_mises_families() {
  return {
      {"von_mises", {{.name = "mean", .is_angle = true}, {"kappa", Domain::non_negative}}, make<VonMises>}};
}

}  // namespace bmi::dist
