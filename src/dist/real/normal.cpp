#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Normal : Law {
  Expr mean = args["mean"];
  Expr sd;
  Expr log_sd;

  Normal(const Arguments& arguments, Expr spread, Expr log_spread)
      : Law(arguments), sd(spread), log_sd(log_spread) {}

  Expr standardise(Expr x) const { return over(x - mean, sd); }

  Support support() const override { return reals(); }
  Expr log_density(Expr x) const override {
    return -0.5 * square(standardise(x)) - (log_sd + 0.5 * log_two_pi);
  }
  Expr log_cdf(Expr x) const override { return log_inv_probit(standardise(x)); }
  Expr log_ccdf(Expr x) const override { return log_inv_probit(-standardise(x)); }
  Expr quantile(Expr p) const override { return mean + sd * probit(p); }
  Expr draw(const Noise& noise) const override { return mean + sd * noise.normal(); }
  std::optional<LocationScale> location_scale() const override { return LocationScale{mean, sd}; }

  Squares information(const Differential& d) const override {
    return {{-2 * log_sd, d(mean)}, {ln2, d(log_sd)}};
  }
};

std::unique_ptr<Law> by_sd(const Arguments& args) {
  return std::make_unique<Normal>(args, args["sd"], log(args["sd"]));
}

std::unique_ptr<Law> by_variance(const Arguments& args) {
  return std::make_unique<Normal>(args, sqrt(args["var"]), 0.5 * log(args["var"]));
}

std::unique_ptr<Law> by_precision(const Arguments& args) {
  return std::make_unique<Normal>(args, 1 / sqrt(args["precision"]), -0.5 * log(args["precision"]));
}

}  // namespace

std::vector<Family> normal_families() {
  return {{"normal", {{"mean"}, {"sd", Domain::positive}}, by_sd},
          {"normal", {{"mean"}, {"var", Domain::positive, true}}, by_variance},
          {"normal", {{"mean"}, {"precision", Domain::positive, true}}, by_precision}};
}

}  // namespace bmi::dist
