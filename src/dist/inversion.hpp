#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

/// The least x whose cdf reaches `p`, by a bisection that assumes no scale. If the outcomes are continuous it
/// has the first derivatives that the implicit function theorem gives.
Expr invert_cdf(const Law& law, Expr p);

}  // namespace bmi::dist
