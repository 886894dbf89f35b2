#include "dist/bounded/unit_law.hpp"

namespace bmi::dist {
namespace {

/// The slope of the chord of a polygamma function from 2 to 2 + h, even where h is 0.
Expr chord_from_two(double order, Expr h) {
  const Expr is_short = abs(h) < 1e-4;
  const Expr rise = polygamma(order, 2 + h) - polygamma(order, h->graph->constant(2));
  return select(is_short, polygamma(order + 1, 2 + h / 2), rise / h);
}

/// P(X > x) = (1 - x^a)^b
struct Kumaraswamy : UnitLaw {
  using UnitLaw::UnitLaw;

  Expr log_rest(Expr x) const { return log1mexp(a * log(x)); }  ///< log(1 - x^a)

  Expr log_density(Expr x) const override {
    return xlogy(a - 1, x) + chain(b - 1, log_rest(x)) + (log(a) + log(b));
  }

  /// By way of the cumulative hazard, which is b x^a where that power underflows.
  Expr log_cdf(Expr x) const override {
    const Expr log_power = a * log(x);
    return log_inv_cloglog(log(b) + select(log_power < -40, log_power, log(-log_rest(x))));
  }

  Expr log_ccdf(Expr x) const override { return b * log_rest(x); }
  Expr quantile(Expr p) const override { return pow(-expm1(log1m(p) / b), 1 / a); }

  /// In log a and log b, from the moments of log X^a, where X^a is beta(1, b).
  Squares information(const Differential& d) const override {
    const Expr in_a = 1 + b * ((b - 2) * square(chord_from_two(0, b - 2)) - chord_from_two(1, b - 2));
    const Expr shared = -b * chord_from_two(0, b - 1);
    return {{0, d(log(b)) + shared * d(log(a))}, {log(in_a - square(shared)), d(log(a))}};
  }
};

}  // namespace

std::vector<Family> kumaraswamy_families() {
  return {{"kumaraswamy", {{"a", Domain::positive}, {"b", Domain::positive}}, make<Kumaraswamy>}};
}

}  // namespace bmi::dist
