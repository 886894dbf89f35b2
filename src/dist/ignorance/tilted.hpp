#pragma once

#include "dist/distribution.hpp"

// The solutions of `maxent` that are of no family in the catalogue.

namespace bmi::dist {

/// Beyond this many scales from its centre, a tilted density that is log-concave has no mass to speak of.
inline constexpr double tilted_reach = 60;

/// exp(linear z + quadratic z² - log_total) between the bounds, where z = (x - centre) / scale. The centre is
/// the mean. The arguments are in the order lower, upper, centre, scale, linear, quadratic, log_total.
Distribution tilted(std::vector<Expr> args);

/// The whole numbers from `least` on, with probabilities `p`.
Distribution tabulated(Expr least, Expr p);

}  // namespace bmi::dist
