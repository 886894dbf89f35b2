#include "model/jeffreys/power_prior.hpp"

#include "dist/ignorance/jeffreys.hpp"
#include "graph/build.hpp"

namespace bmi::model {
namespace {

using graph::infinity;

/// For constant bounds.
std::optional<dist::Distribution> known_family(const Probes::Subject& subject, const Powers& powers) {
  const auto& [x, lower, upper, lower_pole, upper_pole] = subject;
  const auto& [a, b] = powers;
  const auto within = [&](dist::Distribution d, bool is_whole) {
    return is_whole ? d : dist::named("truncated", {subject.lower, subject.upper}, {std::move(d)});
  };
  if (!is_number(lower_pole, 0)) return {};
  if (is_number(upper_pole, 1) && a->range.lower > -1 && b->range.lower > -1) {
    return within(dist::named("beta", {a + 1, b + 1}), is_number(lower, 0) && is_number(upper, 1));
  }
  if (!is_number(b, 0)) return {};
  if (is_number(a, -1) && is_number(lower, 0) && is_number(upper, infinity))
    return dist::named("log_flat", {});
  if (lower->range.lower <= 0) return {};
  if (is_number(a, -1) && upper->range.is_finite()) return dist::named("log_uniform", {lower, upper});
  if (a->range.upper < -1) return within(dist::named("pareto", {lower, -a - 1}), is_number(upper, infinity));
  return {};
}

Expr log_kernel(const Probes::Subject& subject, const Powers& powers) {
  const Expr x = subject.value;
  const Expr is_unbounded = logical_and(subject.lower_pole <= -infinity, subject.upper_pole >= infinity);
  return chain(powers.from_lower, select(is_unbounded, x, log(x - subject.lower_pole))) +
         chain(powers.from_upper, log(subject.upper_pole - x));
}

}  // namespace

dist::Distribution power_prior(const Probes::Subject& subject, const Powers& powers, Expr lower, Expr upper) {
  if (is_number(powers.from_lower, 0) && is_number(powers.from_upper, 0))
    return dist::named("flat", {lower, upper});
  const Expr kernel = log_kernel(subject, powers);
  if (lower->varies || upper->varies) return dist::derived_prior(lower, upper, kernel);
  if (std::optional<dist::Distribution> known = known_family(subject, powers)) return std::move(*known);
  return dist::normalised_prior(lower, upper, kernel, subject.value);
}

}  // namespace bmi::model
