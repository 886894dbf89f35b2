#include "conjugate/marginal.hpp"

#include <algorithm>

#include "dist/batch.hpp"
#include "dist/formula.hpp"
#include "dist/repeats.hpp"
#include "exec/program.hpp"

namespace bmi::conjugate {
namespace {

bool is_zero(Expr x) { return x->range.within(0, 0); }
bool is_never_negative(Expr x) { return x->range.lower >= 0; }

/// The sum of `log_multisets`, which is dear, so it is found once for each distinct count where it can be.
Expr total_multisets(Expr kinds, Expr counts) {
  const Expr terms = dist::log_multisets(kinds, counts);
  const Expr total = dist::sum_by_distinct_values(terms);
  return total ? total : sum(terms);
}

/// L is in proportion to a binomial probability, whose integral is a beta-binomial one.
Marginal beta_marginal(const Layer& prior, Expr successes, Expr failures) {
  const Expr a = prior.first;
  const Expr b = prior.second;
  const Expr anchor = (successes + 0.5) / (successes + failures + 1);
  return {anchor,
          total_multisets(a, successes) + total_multisets(b, failures) -
              total_multisets(a + b, successes + failures) -
              sum(dist::log_binomial_saddle(successes, failures, anchor)),
          {prior.kind, prior.input, a + successes, b + failures}};
}

/// The same for a multinomial.
Marginal dirichlet_marginal(const Layer& prior, Expr counts) {
  const Shape event{counts->shape.back()};
  const auto each = [&](Expr x) { return dist::for_elements(x, event); };
  const Expr totals = sum_last(counts);
  const Expr anchor = (counts + 0.5) / each(sum_last(counts + 0.5));
  const Expr log_multinomial =
      sum(dist::log_poisson_saddle(counts, each(totals) * anchor)) + sum(dist::log_factorial_excess(totals));
  const Expr alpha = broadcast(prior.first, counts->shape);
  return {anchor,
          total_multisets(prior.first, counts) - total_multisets(sum_last(alpha), totals) - log_multinomial,
          {prior.kind, prior.input, alpha + counts, prior.second}};
}

/// L is in proportion to z^count exp(-exposure z), where z is the parameter or its reciprocal. That is a
/// Poisson probability, whose integral is a negative binomial one; but either the count or the exposure may
/// be 0.
Marginal gamma_marginal(const Layer& prior, Expr count, Expr exposure) {
  const Expr shape = prior.first;
  const Expr rate = prior.second;
  const Expr is_exposed = exposure > 0;
  const Expr top = select(count > 0, count, 1);
  const Expr bottom = select(is_exposed, exposure, 1);
  const Expr log_shrinkage = select(is_exposed, log1p(rate / bottom), log(rate));
  const Expr constant = dist::log_factorial_excess(count) + (is_exposed * top - count);
  return {prior.kind == Layer::Kind::gamma ? top / bottom : bottom / top,
          total_multisets(shape, count) - sum(shape * log1p(exposure / rate) + chain(count, log_shrinkage)) +
              sum(constant),
          {prior.kind, prior.input, shape + count, rate + exposure}};
}

/// Whether the weights are alike along each row, so that on a simplex they add only a constant.
bool is_level(Expr weights) {
  if (weights->varies) return false;
  const Values spread = exec::evaluate(max_last(weights) + max_last(-weights));
  return std::ranges::all_of(*spread, [](double x) { return x == 0; });
}

}  // namespace

std::optional<Marginal> integrate(const Layer& prior, const Weights& weights) {
  const auto& [log, log_complement, itself, reciprocal] = weights;
  switch (prior.kind) {
    case Layer::Kind::beta:
      if (!is_zero(itself) || !is_zero(reciprocal) || !is_never_negative(log) ||
          !is_never_negative(log_complement))
        return {};
      return beta_marginal(prior, log, log_complement);
    case Layer::Kind::dirichlet:
      if (!is_level(itself) || !is_zero(reciprocal) || !is_zero(log_complement) || !is_never_negative(log))
        return {};
      return dirichlet_marginal(prior, log);
    case Layer::Kind::gamma:
      if (!is_zero(reciprocal) || !is_zero(log_complement) || !is_never_negative(log) ||
          !is_never_negative(-itself))
        return {};
      return gamma_marginal(prior, log, -itself);
    case Layer::Kind::inverse_gamma:
      if (!is_zero(itself) || !is_zero(log_complement) || !is_never_negative(-log) ||
          !is_never_negative(-reciprocal))
        return {};
      return gamma_marginal(prior, -log, -reciprocal);
  }
  return {};
}

}  // namespace bmi::conjugate
