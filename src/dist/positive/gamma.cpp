#include "dist/positive/gamma.hpp"

#include "dist/huge_shape.hpp"

namespace bmi::dist {
namespace {

/// rate^shape x^(shape - 1) exp(-rate x) / Γ(shape)
struct Gamma : Law {
  using Law::Law;
  Expr shape;
  Expr rate;
  Expr log_rate;

  Support support() const override { return reals(0); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x, shape); }

  Expr log_density(Expr x) const override {
    if (needs_saddle(args, shape, x)) return log_poisson_saddle(shape, rate * x) - log(x) + log(shape);
    return xlogy(shape - 1, x) - rate * x + (shape * log_rate - lgamma(shape));
  }

  Expr log_cdf(Expr x) const override { return log_gamma_p(shape, rate * x); }
  Expr log_ccdf(Expr x) const override { return log_gamma_q(shape, rate * x); }
  Expr quantile(Expr p) const override { return gamma_quantile(shape, p) / rate; }
  Expr draw(const Noise& noise) const override { return exp(noise.log_gamma(shape) - log_rate); }

  Squares information(const Differential& d) const override { return gamma_information(d, shape, log_rate); }
};

std::unique_ptr<Law> by_rate(const Arguments& args) {
  return gamma_law(args, args["shape"], args["rate"], log(args["rate"]));
}

std::unique_ptr<Law> by_scale(const Arguments& args) {
  return gamma_law(args, args["shape"], 1 / args["scale"], -log(args["scale"]));
}

std::unique_ptr<Law> by_mean(const Arguments& args) {
  const Expr shape = args["shape"];
  return gamma_law(args, shape, shape / args["mean"], log(shape) - log(args["mean"]));
}

}  // namespace

std::unique_ptr<Law> gamma_law(const Arguments& args, Expr shape, Expr rate, Expr log_rate) {
  auto law = std::make_unique<Gamma>(args);
  law->shape = shape;
  law->rate = rate;
  law->log_rate = log_rate;
  return law;
}

/// The shape and the mean are orthogonal.
Squares gamma_information(const Differential& d, Expr shape, Expr log_rate) {
  return {{log(shape), d(log(shape) - log_rate)}, {log_trigamma_excess(shape), d(shape)}};
}

std::vector<Family> gamma_families() {
  const Parameter shape{"shape", Domain::positive};
  return {{"gamma", {shape, {"rate", Domain::positive}}, by_rate},
          {"gamma", {shape, {"scale", Domain::positive, true}}, by_scale},
          {"gamma", {shape, {"mean", Domain::positive, true}}, by_mean}};
}

}  // namespace bmi::dist
