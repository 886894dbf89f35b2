#pragma once

#include <numbers>

#include "graph/build.hpp"
#include "math/constants.hpp"

// Pieces of formulas that several distributions share.

namespace bmi::dist {

using graph::Expr;
using graph::infinity;
using graph::Operand;
using math::not_a_number;
using std::numbers::egamma;
using std::numbers::ln2;
using std::numbers::pi;

inline constexpr double log_pi = 1.1447298858494002;
inline constexpr double log_two_pi = ln2 + log_pi;
inline constexpr double log_zeta_two = 0.49770030247074535;  ///< log(π² / 6)

/// A probability this close to a step of a discrete cdf is taken to be on it, so that rounding does not move
/// a quantile to the next outcome.
inline constexpr double step_tolerance = 1e-12;

/// Whether `x` is plainly the softmax of something.
bool is_softmax(Expr x);

/// x / scale, as a product where the reciprocal need not be found for each row.
Expr over(Expr x, Expr scale);

/// 1 - p, accurate when `p` is an `inv_logit` close to 1.
Expr complement(Expr p);

/// log(1 + z² / divisor), even where z² overflows.
Expr log1p_square(Expr z, Operand divisor = 1);

/// a log(1 - p), and 0 when a is 0.
Expr xlog1m(Expr a, Expr p);

/// log(1 - exp(-exp(t))), even where exp(t) underflows.
Expr log_inv_cloglog(Expr t);

/// The log of the regularised incomplete beta function I_x(a, b). `rest` is 1 - x, with its own digits.
Expr log_beta_cdf(Operand a, Operand b, Expr x, Expr rest);

/// The greatest value that `x` can have.
double largest(Expr x);

/// Whether some element is known to be so large that terms like x log x would cancel away a density's digits.
bool is_huge(Expr x);

/// The log Poisson and binomial probabilities in saddle-point form (Loader 2000), for huge counts. They need
/// not be whole.
Expr log_poisson_saddle(Expr count, Expr rate);
Expr log_binomial_saddle(Expr successes, Expr failures, Expr p);

/// log(trigamma(a) - 1 / a), which does not cancel when a is large.
Expr log_trigamma_excess(Expr a);

/// log(n!) - n log n + n
Expr log_factorial_excess(Expr n);

/// The log of the number of multisets of `count` things from `kinds`: Γ(kinds + count) / (Γ(kinds) count!).
Expr log_multisets(Expr kinds, Expr count);

}  // namespace bmi::dist
