#include "dist/batch.hpp"
#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// 2 φ(z) Φ(shape z) / scale
struct SkewNormal : LocationScaleLaw {
  using LocationScaleLaw::LocationScaleLaw;
  Expr shape = args["shape"];

  Expr log_density(Expr x) const override {
    const Expr z = standardise(x);
    return log_inv_probit(shape * z) - 0.5 * square(z) - (log(scale) + (0.5 * log_two_pi - ln2));
  }

  Expr log_cdf(Expr x) const override { return log_skew_normal_cdf(standardise(x), shape); }
  Expr log_ccdf(Expr x) const override { return log_skew_normal_cdf(-standardise(x), -shape); }

  Expr draw(const Noise& noise) const override {
    const Expr z = noise.normal();
    return location + scale * select(noise.normal() < shape * z, z, -z);
  }

  /// There is no closed form. The trapezoid rule at z ∝ sinh(t) resolves both the bell and the step at 0.
  Squares information(const Differential& d) const override {
    constexpr std::size_t either_side = 60;
    constexpr double reach = 10;
    const Shape nodes{2 * either_side + 1};
    const auto each = [&](Expr x) { return for_elements(x, nodes); };
    const Expr alpha = each(shape);
    const Expr stretch = sqrt(1 + square(alpha));
    const Expr step = log(2 * reach * stretch) / either_side;
    const Expr growth =
        exp(step * for_batch(sequence(args.graph, 0, nodes[0]) - either_side, joined(batch_shape(), nodes)));
    const Expr z = 0.5 * (growth - 1 / growth) / stretch;
    const Expr log_mass = log_inv_probit(alpha * z) - 0.5 * (square(z) + log_two_pi) +
                          log((growth + 1 / growth) * step / stretch);
    const Expr dz = -(each(d(location) / scale) + z * each(d(log(scale))));
    const Expr score =
        normal_hazard(-alpha * z) * (z * each(d(shape)) + alpha * dz) - z * dz - each(d(log(scale)));
    return {{log_mass, score, 1}};
  }
};

}  // namespace

std::vector<Family> skew_normal_families() {
  return {{"skew_normal", {{"location"}, {"scale", Domain::positive}, {"shape"}}, make<SkewNormal>}};
}

}  // namespace bmi::dist
