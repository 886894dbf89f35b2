#include "dist/composite/limited_law.hpp"
#include "dist/conditions.hpp"
#include "dist/guarded.hpp"

namespace bmi::dist {
namespace {

/// A part whose outcomes beyond a bound are recorded as that bound.
struct Censored : LimitedLaw {
  using LimitedLaw::LimitedLaw;

  Expr clamp(Expr x) const { return min(max(x, lower), upper); }
  bool is_integer() const { return part.support().kind == Support::Kind::integer; }

  Support support() const override {
    const Support inner = part.support();
    return {inner.kind, clamp(inner.lower), clamp(inner.upper), !is_integer()};
  }

  Requirements requirements() const override {
    Requirements all = LimitedLaw::requirements();
    if (!is_integer()) return all;
    for (const Expr bound : {lower, upper}) {
      append(all, {{is_whole(bound), bound,
                    "the bounds of a censored " + part.name() + " must be whole numbers"}});
    }
    return all;
  }

  /// An outcome on a bound need not be one that the part can give.
  Requirements outcome_requirements(Expr x) const override {
    Requirements all = in_support(*this, outcomes(part.support().kind, lower, upper), x);
    for (Requirement inner : part.outcome_requirements(x)) {
      if (has_lower()) inner.holds = logical_or(inner.holds, x <= lower);
      if (has_upper()) inner.holds = logical_or(inner.holds, x >= upper);
      append(all, {inner});
    }
    return all;
  }

  Expr log_density(Expr x) const override {
    // A tail is found once if its bound is shared, and otherwise at the outcome, which is never infinite.
    const auto at = [&](Expr bound) { return bound->shape.empty() ? bound : x; };
    Expr density = part.log_density(x);
    if (has_lower()) density = select(x <= lower, guarded_log_cdf(part, at(lower)), density);
    if (has_upper())
      density = select(x >= upper, guarded_log_ccdf(part, just_below(part, at(upper))), density);
    return has_lower() && has_upper() && is_integer() ? select(lower < upper, density, 0) : density;
  }

  Expr log_cdf(Expr x) const override { return guarded_log_cdf(part, x); }
  Expr log_ccdf(Expr x) const override { return guarded_log_ccdf(part, x); }
  Expr quantile(Expr p) const override { return clamp(part.quantile(p)); }
  Expr draw(const Noise& noise) const override { return clamp(part.draw(noise)); }
};

}  // namespace

std::vector<Family> censored_families() {
  return {{.name = "censored",
           .parameters = {optional_lower, optional_upper},
           .law = make<Censored>,
           .min_parts = 1,
           .max_parts = 1}};
}

}  // namespace bmi::dist
