#include "dist/conditions.hpp"
#include "dist/guarded.hpp"

namespace bmi::dist {
namespace {

/// 0 with probability `p_zero`, and otherwise an outcome of the part, which may be 0 too if it is discrete.
struct ZeroInflated : Law {
  using Law::Law;
  const Law& part = *parts.front();
  Expr p_zero = args["p_zero"];

  bool is_integer() const { return part.support().kind == Support::Kind::integer; }

  std::string misfit() const override {
    if (!part.event_shape().empty())
      return "zero_inflated needs single numbers, which " + part.name() + " does not give";
    if (part.support().has_atoms) {
      return "zero_inflated cannot take " + part.name() +
             ", which has mass at single points; nest them the other way round";
    }
    return {};
  }

  Support support() const override {
    const Support inner = part.support();
    return {inner.kind, min(inner.lower, 0), max(inner.upper, 0), !is_integer()};
  }

  Requirements outcome_requirements(Expr x) const override {
    Requirements all = part.outcome_requirements(x);
    for (Requirement& inner : all) inner.holds = logical_or(inner.holds, equal(x, 0));
    return all;
  }

  Expr log_density(Expr x) const override {
    const Expr at_zero = is_integer()
                             ? with_zeros(log(p_zero), guarded_log_density(part, args.graph.constant(0)))
                             : log(p_zero);
    return select(equal(x, 0), at_zero, part.log_density(x) + log1m(p_zero));
  }

  Expr log_cdf(Expr x) const override {
    return with_zeros(select(x >= 0, log(p_zero), -infinity), guarded_log_cdf(part, x));
  }

  Expr log_ccdf(Expr x) const override {
    return with_zeros(select(x < 0, log(p_zero), -infinity), guarded_log_ccdf(part, x));
  }

  /// On the step at 0 the quantile does not move with the arguments.
  Expr quantile(Expr p) const override {
    const Expr x = Law::quantile(p);
    return select(equal(x, 0), 0, x);
  }

  Expr draw(const Noise& noise) const override {
    const Expr is_zero = noise.uniform() < p_zero;
    return select(is_zero, 0, part.draw(noise));
  }

  Expr with_zeros(Expr from_zeros, Expr from_part) const {
    return log_add_exp(from_zeros, log1m(p_zero) + from_part);
  }
};

}  // namespace

std::vector<Family> zero_inflated_families() {
  return {{.name = "zero_inflated",
           .parameters = {{"p_zero", Domain::probability}},
           .law = make<ZeroInflated>,
           .min_parts = 1,
           .max_parts = 1}};
}

}  // namespace bmi::dist
