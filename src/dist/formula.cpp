#include "dist/formula.hpp"

#include "exec/program.hpp"

namespace bmi::dist {

bool is_softmax(Expr x) {
  if (!is_call(x, math::Fn::exp)) return false;
  for (Expr inner = x->args[0]; is_call(inner, math::Fn::subtract);) {
    inner = inner->args[0];
    if (inner->shape == x->shape && softmax_last(inner) == x) return true;
  }
  return false;
}

Expr over(Expr x, Expr scale) {
  const bool is_found_once = scale->size < x->size || (x->varies && !scale->varies);
  return is_found_once ? x * (1 / scale) : x / scale;
}

Expr complement(Expr p) { return is_call(p, math::Fn::inv_logit) ? inv_logit(-p->args[0]) : 1 - p; }

Expr log1p_square(Expr z, Operand divisor) {
  // Far out the 1 is lost in rounding, and a power of two moves outside the logarithm.
  constexpr double far = 0x1p512;
  const Expr u = over(z, sqrt(divisor.in(*z->graph)));
  const Expr is_far = abs(u) >= far;
  return log1p(square(u * select(is_far, 1 / far, 1)) - is_far) + is_far * (2 * log(z->graph->constant(far)));
}

Expr xlog1m(Expr a, Expr p) { return chain(a, log1m(p)); }

Expr log_inv_cloglog(Expr t) { return select(t < -40, t, log1mexp(-exp(t))); }

Expr log_beta_cdf(Operand a, Operand b, Expr x, Expr rest) {
  // Close to 1, x has lost digits, so the other tail serves better unless it rounds to 1.
  const Expr is_close = rest < 1e-4;
  const Expr other = log_beta_inc(b, a, select(is_close, rest, 0));
  return select(logical_and(is_close, other < -1e-290), log1mexp(other), log_beta_inc(a, b, x));
}

double largest(Expr x) {
  if (x->varies) return x->range.upper;
  const Values values = exec::evaluate(x);
  double most = -infinity;
  for (const double value : *values) most = value > most ? value : most;
  return most;
}

bool is_huge(Expr x) {
  constexpr double huge = 1e6;
  return !x->varies && x->range.upper > huge && largest(x) > huge;
}

Expr log_trigamma_excess(Expr a) { return log(0.5 / square(a) + stirling_error_derivative(2, a)); }

Expr log_factorial_excess(Expr n) {
  return select(n > 0, stirling_error(n) + 0.5 * (log(n) + log_two_pi), 0);
}

Expr log_poisson_saddle(Expr count, Expr rate) {
  if (!count->varies || count->range.whole) return -deviance(count, rate) - log_factorial_excess(count);
  // A huge shape and its rate move together. Only through their ratio does the curvature keep its digits.
  const Expr gap = count * deviance(count->graph->constant(1), rate / count);
  return -select(count > 0, gap, rate) - log_factorial_excess(count);
}

Expr log_binomial_saddle(Expr successes, Expr failures, Expr p) {
  const Expr n = successes + failures;
  return log_poisson_saddle(successes, n * p) + log_poisson_saddle(failures, n * complement(p)) +
         log_factorial_excess(n);
}

Expr log_multisets(Expr kinds, Expr count) {
  if (is_huge(count)) return -lbeta(kinds, count + 1) - log(kinds + count);
  return log_rising(kinds, count) - lgamma(count + 1);
}

}  // namespace bmi::dist
