#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace bmi::math {

/// The elementwise functions. Conditions are 0 or 1, and take anything but 0 as true.
enum class Fn : std::uint8_t {
  // Arithmetic.
  add,
  subtract,
  multiply,
  divide,
  negate,
  square,
  sqrt,
  pow,
  abs,
  sign,
  min,
  max,
  floor,
  ceil,
  round,   ///< Halves go away from zero.
  chain,   ///< a * b, but 0 when either is 0, even beside an infinity or a NaN: the chain rule's product.
  frozen,  ///< a, with no derivative.

  // Conditions.
  less,
  less_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  logical_not,
  select,  ///< a ? b : c

  // Elementary functions.
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  tanh,

  // Combinations that would cancel or overflow if they were spelt out.
  logit,
  inv_logit,
  softplus,     ///< log(1 + exp(a))
  log1mexp,     ///< log(1 - exp(a)), for a <= 0
  log_add_exp,  ///< log(exp(a) + exp(b))
  log_diff_exp,
  xlogy,     ///< a log(b), and 0 when a is 0
  deviance,  ///< a log(a / b) + b - a (Loader 2000)

  // Special functions.
  erf,
  probit,
  inv_probit,
  log_inv_probit,  ///< log Φ(a)
  lgamma,
  polygamma,       ///< The derivative of order a, from 0, of the digamma function at b.
  stirling_error,  ///< lgamma(a + 1) - (a + 1/2) log(a) + a - log(2π) / 2
  log_rising,      ///< lgamma(a + b) - lgamma(a)
  lbeta,
  lchoose,
  log_bessel_i0e,       ///< log I₀(a) - a
  log_gamma_p,          ///< The log of the regularised lower incomplete gamma function P(a, b).
  log_gamma_q,          ///< log(1 - P(a, b))
  log_beta_inc,         ///< The log of the regularised incomplete beta function I_c(a, b).
  gamma_quantile,       ///< The x at which P(a, x) = b.
  beta_quantile,        ///< The x at which I_x(a, b) = c.
  log_skew_normal_cdf,  ///< At a, of the standard skew normal with shape b.
  von_mises_cdf,        ///< The mass between -π and a, about a mean of 0 with concentration b.

  // Derivatives of the special functions. A suffix names the operand, and x is the last.
  normal_hazard,              ///< φ(a) / Φ(-a)
  polygamma_difference,       ///< polygamma(a, b + c) - polygamma(a, b)
  stirling_error_derivative,  ///< Of order a, from 1, at b.
  log_bessel_i0e_dx,          ///< I₁(a) / I₀(a) - 1
  log_gamma_p_da,
  log_gamma_p_dx,
  log_gamma_q_da,
  log_gamma_q_dx,
  log_beta_inc_da,
  log_beta_inc_db,
  log_beta_inc_dx,
  von_mises_cdf_db,
};

/// The meaning of a function on scalars. It ignores arguments past its arity, never throws, and gives NaN
/// outside its domain.
using Scalar = double (*)(double a, double b, double c);

struct Function {
  std::string_view name;
  int arity;
  Scalar apply;
};

const Function& function(Fn fn);

/// Every function, in the order of `Fn`.
std::span<const Function> functions();

}  // namespace bmi::math
