#include "dist/discrete/finite_law.hpp"

#include "dist/batch.hpp"

namespace bmi::dist {
namespace {

constexpr double most_terms = 1e7;

double least_outcome(const Support& support) { return -largest(-support.lower); }
double outcome_count(const Support& support) { return largest(support.upper) - least_outcome(support) + 1; }

Expr log_mass_where(math::Fn comparison, Expr left, Expr right, Expr log_masses) {
  const auto [is_counted, terms] = aligned(graph::apply(comparison, {left, right}), log_masses);
  return log_sum_exp_last(select(is_counted, terms, -infinity));
}

}  // namespace

Expr log_mass_up_to(Expr x, Expr outcomes, Expr log_masses) {
  const auto [limit, outcome] = aligned_with_vector(x, outcomes);
  return log_mass_where(math::Fn::less_equal, outcome, limit, log_masses);
}

Expr log_mass_above(Expr x, Expr outcomes, Expr log_masses) {
  const auto [limit, outcome] = aligned_with_vector(x, outcomes);
  return log_mass_where(math::Fn::less, limit, outcome, log_masses);
}

bool FiniteLaw::has_cdf() const {
  return outcome_count(support()) * static_cast<double>(size_of(batch_shape())) <= most_terms;
}

Expr FiniteLaw::log_cdf(Expr x) const {
  const Expr all = candidates();
  return log_mass_up_to(x, all, log_masses(all));
}

Expr FiniteLaw::log_ccdf(Expr x) const {
  const Expr all = candidates();
  return log_mass_above(x, all, log_masses(all));
}

Squares FiniteLaw::information(const Differential& d) const {
  if (!has_cdf()) return {};
  const Expr all = log_masses(candidates());
  return {{all, d(all), 1}};
}

Expr FiniteLaw::candidates() const {
  const double count = outcome_count(support());
  return sequence(args.graph, least_outcome(support()), count >= 1 ? static_cast<std::size_t>(count) : 1);
}

Expr FiniteLaw::log_masses(Expr candidates) const {
  Distribution repeated = args.distribution;
  for (Expr& arg : repeated.args) arg = for_elements(arg, candidates->shape);
  const auto law = law_of(args.graph, repeated);
  const Expr x = for_batch(candidates, law->batch_shape());
  const Support bounds = law->support();
  return select(logical_and(x >= bounds.lower, x <= bounds.upper), law->log_density(x), -infinity);
}

}  // namespace bmi::dist
