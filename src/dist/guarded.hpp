#pragma once

#include "dist/law.hpp"

// A law's formulas, extended past the edges of its support.

namespace bmi::dist {

/// The domains of the arguments, and whatever else the law and its parts require.
Requirements argument_requirements(const Law& law);

/// `value` where the requirements hold, and `otherwise` elsewhere.
Expr guard(const Requirements& requirements, Expr value, double otherwise = -infinity);

// These take any `x`, even an infinite one, but still assume valid arguments.

Expr guarded_log_density(const Law& law, Expr x);
Expr guarded_log_cdf(const Law& law, Expr x);
Expr guarded_log_ccdf(const Law& law, Expr x);

/// The bounds of the support at 0 and 1, and NaN beyond.
Expr guarded_quantile(const Law& law, Expr p);

/// A point at which the cdf is P(X < x).
Expr just_below(const Law& law, Expr x);

}  // namespace bmi::dist
