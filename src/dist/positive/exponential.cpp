#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Exponential : Law {
  Expr rate;
  Expr log_rate;

  Exponential(const Arguments& arguments, Expr value, Expr log_value)
      : Law(arguments), rate(value), log_rate(log_value) {}

  Support support() const override { return reals(0); }
  Expr log_density(Expr x) const override { return log_rate - rate * x; }
  Expr log_cdf(Expr x) const override { return log1mexp(log_ccdf(x)); }
  Expr log_ccdf(Expr x) const override { return -(rate * x); }
  Expr quantile(Expr p) const override { return -log1m(p) / rate; }

  Squares information(const Differential& d) const override { return {{0, d(log_rate)}}; }
};

std::unique_ptr<Law> by_rate(const Arguments& args) {
  return std::make_unique<Exponential>(args, args["rate"], log(args["rate"]));
}

std::unique_ptr<Law> by_mean(const Arguments& args) {
  return std::make_unique<Exponential>(args, 1 / args["mean"], -log(args["mean"]));
}

}  // namespace

std::vector<Family> exponential_families() {
  return {{"exponential", {{"rate", Domain::positive}}, by_rate},
          {"exponential", {{"mean", Domain::positive, true}}, by_mean}};
}

}  // namespace bmi::dist
