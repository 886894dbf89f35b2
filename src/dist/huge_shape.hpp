#pragma once

#include "dist/formula.hpp"

namespace bmi::dist {

/// Whether a density at `x` needs its saddle-point form, which is much slower than the plain one. It does if
/// `shape` is huge, or is unknown and has outcomes so close together that they would make it huge.
bool needs_saddle(Expr shape, Expr x);

}  // namespace bmi::dist
