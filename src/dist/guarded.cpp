#include "dist/guarded.hpp"

#include "base/format.hpp"
#include "dist/conditions.hpp"

namespace bmi::dist {
namespace {

using Limits = std::numeric_limits<double>;

/// One tail's formula inside the support, and the given values on either side of it.
Expr guarded_tail(const Law& law, Expr (Law::*tail)(Expr) const, Expr x, double before, double after) {
  const Support support = law.support();
  const bool is_integer = support.kind == Support::Kind::integer;
  const Expr at = is_integer && !x->range.whole ? floor(x) : x;
  const Expr is_before =
      is_integer || support.has_atoms ? logical_or(at < support.lower, at <= -infinity) : at <= support.lower;
  return select(is_before, before, select(at >= support.upper, after, (law.*tail)(at)));
}

}  // namespace

Requirements argument_requirements(const Law& law) {
  const Distribution& d = law.args.distribution;
  Requirements all;
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    const Parameter& parameter = d.family->parameters[i];
    append(all, in_domain(parameter.domain, d.args[i], format("the {} of {}", parameter.name, law.name())));
  }
  append(all, law.requirements());
  return all;
}

Expr guard(const Requirements& requirements, Expr value, double otherwise) {
  return select(all_hold(*value->graph, requirements), value, otherwise);
}

Expr guarded_log_density(const Law& law, Expr x) {
  return guard(law.outcome_requirements(x), law.log_density(x));
}

Expr guarded_log_cdf(const Law& law, Expr x) { return guarded_tail(law, &Law::log_cdf, x, -infinity, 0); }
Expr guarded_log_ccdf(const Law& law, Expr x) { return guarded_tail(law, &Law::log_ccdf, x, 0, -infinity); }

Expr guarded_quantile(const Law& law, Expr p) {
  const Support support = law.support();
  const Expr edge = select(equal(p, 0), support.lower, select(equal(p, 1), support.upper, not_a_number));
  return select(logical_and(p > 0, p < 1), law.quantile(p), edge);
}

Expr just_below(const Law& law, Expr x) {
  const Support support = law.support();
  if (support.kind == Support::Kind::integer) return ceil(x) - 1;
  if (!support.has_atoms) return x;
  return x * (1 - Limits::epsilon() * sign(x)) - Limits::min();
}

}  // namespace bmi::dist
