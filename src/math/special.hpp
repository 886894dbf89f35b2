#pragma once

// Special functions on scalars. They keep their relative accuracy far into the tails and at huge or tiny
// arguments, are safe to call from any thread, never throw, and give NaN outside their domains.

namespace bmi::math {

// Combinations of logs and exponentials that would cancel or overflow if they were spelt out.

double logit(double p);
double inv_logit(double x);
double softplus(double x);                ///< log(1 + exp(x))
double log1mexp(double x);                ///< log(1 - exp(x))
double log_add_exp(double a, double b);   ///< log(exp(a) + exp(b))
double log_diff_exp(double a, double b);  ///< log(exp(a) - exp(b))
double log_ratio(double a, double b);     ///< log(a / b), for positive a and b
double expm1mx(double x);                 ///< exp(x) - 1 - x
double xlogy(double a, double b);         ///< a log(b), and 0 when a is 0

/// a log(a / b) + b - a. The second form is for a caller that knows a - b better than it knows b.
double deviance(double a, double b);
double deviance(double a, double b, double difference);

// The standard normal and skew normal distributions.

double probit(double p);
double inv_probit(double z);
double log_inv_probit(double z);
double normal_hazard(double z);  ///< φ(z) / Φ(-z)
double log_skew_normal_cdf(double z, double shape);

// The gamma function and its relatives. An order is a whole number, up to `max_order`.

inline constexpr int max_order = 20;

double lgamma(double x);                   ///< log |Γ(x)|
double polygamma(double order, double x);  ///< Order 0 is the digamma function.
double stirling_error(double x);           ///< lgamma(x + 1) - (x + 1/2) log(x) + x - log(2π) / 2
double stirling_error_derivative(double order, double x);
double log_rising(double x, double step);  ///< lgamma(x + step) - lgamma(x), where neither is at x < 0
double polygamma_difference(double order, double x, double step);
double lbeta(double a, double b);
double lchoose(double n, double k);

// The regularised incomplete gamma functions P and Q = 1 - P, in logs, with their partial derivatives.

double log_gamma_p(double a, double x);
double log_gamma_p_da(double a, double x);
double log_gamma_p_dx(double a, double x);
double log_gamma_q(double a, double x);
double log_gamma_q_da(double a, double x);
double log_gamma_q_dx(double a, double x);
double gamma_quantile(double a, double p);

// The regularised incomplete beta function I, likewise.

double log_beta_inc(double a, double b, double x);
double log_beta_inc_da(double a, double b, double x);
double log_beta_inc_db(double a, double b, double x);
double log_beta_inc_dx(double a, double b, double x);
double beta_quantile(double a, double b, double p);

// The von Mises distribution about 0, and the Bessel function that normalises it.

double log_bessel_i0e(double x);     ///< log I₀(x) - x, for x >= 0
double log_bessel_i0e_dx(double x);  ///< I₁(x) / I₀(x) - 1
double von_mises_cdf(double angle, double kappa);
double von_mises_cdf_dkappa(double angle, double kappa);

}  // namespace bmi::math
