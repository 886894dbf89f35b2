#pragma once

#include <initializer_list>

#include "graph/expr.hpp"

namespace bmi::graph {

/// An expression or a plain number, so that formulas read as they do on paper.
class Operand {
 public:
  Operand(Expr expr) : expr_(expr) {}
  Operand(double number) : number_(number) {}

  Graph* graph() const { return expr_ ? expr_->graph : nullptr; }
  Expr in(Graph& graph) const { return expr_ ? expr_ : graph.constant(number_); }

 private:
  Expr expr_;
  double number_ = 0;
};

/// `fn` of each element, simplified. Operands are scalars or all of one shape, and one at least is an `Expr`.
Expr apply(math::Fn fn, std::span<const Expr> operands);
Expr apply(math::Fn fn, std::initializer_list<Operand> operands);

inline Expr operator+(Operand a, Operand b) { return apply(math::Fn::add, {a, b}); }
inline Expr operator-(Operand a, Operand b) { return apply(math::Fn::subtract, {a, b}); }
inline Expr operator*(Operand a, Operand b) { return apply(math::Fn::multiply, {a, b}); }
inline Expr operator/(Operand a, Operand b) { return apply(math::Fn::divide, {a, b}); }
inline Expr operator<(Operand a, Operand b) { return apply(math::Fn::less, {a, b}); }
inline Expr operator<=(Operand a, Operand b) { return apply(math::Fn::less_equal, {a, b}); }
inline Expr operator>(Operand a, Operand b) { return b < a; }
inline Expr operator>=(Operand a, Operand b) { return b <= a; }
inline Expr operator-(Expr a) { return apply(math::Fn::negate, {a}); }

inline Expr square(Expr a) { return apply(math::Fn::square, {a}); }
inline Expr sqrt(Expr a) { return apply(math::Fn::sqrt, {a}); }
inline Expr pow(Operand a, Operand b) { return apply(math::Fn::pow, {a, b}); }
inline Expr abs(Expr a) { return apply(math::Fn::abs, {a}); }
inline Expr sign(Expr a) { return apply(math::Fn::sign, {a}); }
inline Expr min(Operand a, Operand b) { return apply(math::Fn::min, {a, b}); }
inline Expr max(Operand a, Operand b) { return apply(math::Fn::max, {a, b}); }
inline Expr floor(Expr a) { return apply(math::Fn::floor, {a}); }
inline Expr ceil(Expr a) { return apply(math::Fn::ceil, {a}); }
inline Expr round(Expr a) { return apply(math::Fn::round, {a}); }
inline Expr chain(Operand a, Operand b) { return apply(math::Fn::chain, {a, b}); }
inline Expr frozen(Expr a) { return apply(math::Fn::frozen, {a}); }
inline Expr equal(Operand a, Operand b) { return apply(math::Fn::equal, {a, b}); }
inline Expr not_equal(Operand a, Operand b) { return apply(math::Fn::not_equal, {a, b}); }
inline Expr logical_and(Operand a, Operand b) { return apply(math::Fn::logical_and, {a, b}); }
inline Expr logical_or(Operand a, Operand b) { return apply(math::Fn::logical_or, {a, b}); }
inline Expr logical_not(Expr a) { return apply(math::Fn::logical_not, {a}); }
inline Expr select(Operand a, Operand b, Operand c) { return apply(math::Fn::select, {a, b, c}); }
inline Expr exp(Expr a) { return apply(math::Fn::exp, {a}); }
inline Expr expm1(Expr a) { return apply(math::Fn::expm1, {a}); }
inline Expr log(Expr a) { return apply(math::Fn::log, {a}); }
inline Expr log1p(Expr a) { return apply(math::Fn::log1p, {a}); }
inline Expr sin(Expr a) { return apply(math::Fn::sin, {a}); }
inline Expr cos(Expr a) { return apply(math::Fn::cos, {a}); }
inline Expr tan(Expr a) { return apply(math::Fn::tan, {a}); }
inline Expr asin(Expr a) { return apply(math::Fn::asin, {a}); }
inline Expr acos(Expr a) { return apply(math::Fn::acos, {a}); }
inline Expr atan(Expr a) { return apply(math::Fn::atan, {a}); }
inline Expr atan2(Operand a, Operand b) { return apply(math::Fn::atan2, {a, b}); }
inline Expr tanh(Expr a) { return apply(math::Fn::tanh, {a}); }
inline Expr logit(Expr a) { return apply(math::Fn::logit, {a}); }
inline Expr inv_logit(Expr a) { return apply(math::Fn::inv_logit, {a}); }
inline Expr softplus(Expr a) { return apply(math::Fn::softplus, {a}); }
inline Expr log1mexp(Expr a) { return apply(math::Fn::log1mexp, {a}); }
inline Expr log_add_exp(Operand a, Operand b) { return apply(math::Fn::log_add_exp, {a, b}); }
inline Expr log_diff_exp(Operand a, Operand b) { return apply(math::Fn::log_diff_exp, {a, b}); }
inline Expr xlogy(Operand a, Operand b) { return apply(math::Fn::xlogy, {a, b}); }
inline Expr deviance(Operand a, Operand b) { return apply(math::Fn::deviance, {a, b}); }
inline Expr erf(Expr a) { return apply(math::Fn::erf, {a}); }
inline Expr probit(Expr a) { return apply(math::Fn::probit, {a}); }
inline Expr inv_probit(Expr a) { return apply(math::Fn::inv_probit, {a}); }
inline Expr log_inv_probit(Expr a) { return apply(math::Fn::log_inv_probit, {a}); }
inline Expr lgamma(Expr a) { return apply(math::Fn::lgamma, {a}); }
inline Expr polygamma(Operand a, Operand b) { return apply(math::Fn::polygamma, {a, b}); }
inline Expr stirling_error(Expr a) { return apply(math::Fn::stirling_error, {a}); }
inline Expr log_rising(Operand a, Operand b) { return apply(math::Fn::log_rising, {a, b}); }
inline Expr lbeta(Operand a, Operand b) { return apply(math::Fn::lbeta, {a, b}); }
inline Expr lchoose(Operand a, Operand b) { return apply(math::Fn::lchoose, {a, b}); }
inline Expr log_bessel_i0e(Expr a) { return apply(math::Fn::log_bessel_i0e, {a}); }
inline Expr log_gamma_p(Operand a, Operand b) { return apply(math::Fn::log_gamma_p, {a, b}); }
inline Expr log_gamma_q(Operand a, Operand b) { return apply(math::Fn::log_gamma_q, {a, b}); }
inline Expr log_beta_inc(Operand a, Operand b, Operand c) { return apply(math::Fn::log_beta_inc, {a, b, c}); }
inline Expr gamma_quantile(Operand a, Operand b) { return apply(math::Fn::gamma_quantile, {a, b}); }
inline Expr beta_quantile(Operand a, Operand b, Operand c) {
  return apply(math::Fn::beta_quantile, {a, b, c});
}
inline Expr log_skew_normal_cdf(Operand a, Operand b) { return apply(math::Fn::log_skew_normal_cdf, {a, b}); }
inline Expr von_mises_cdf(Operand a, Operand b) { return apply(math::Fn::von_mises_cdf, {a, b}); }
inline Expr normal_hazard(Expr a) { return apply(math::Fn::normal_hazard, {a}); }
inline Expr polygamma_difference(Operand a, Operand b, Operand c) {
  return apply(math::Fn::polygamma_difference, {a, b, c});
}
inline Expr stirling_error_derivative(Operand a, Operand b) {
  return apply(math::Fn::stirling_error_derivative, {a, b});
}
inline Expr log_bessel_i0e_dx(Expr a) { return apply(math::Fn::log_bessel_i0e_dx, {a}); }

/// log(1 - p). Like `log`, it sees through `inv_logit`, `inv_probit` and `exp`, and so stays accurate.
inline Expr log1m(Expr p) { return log1p(-p); }

}  // namespace bmi::graph
