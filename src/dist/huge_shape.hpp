#pragma once

#include "dist/law.hpp"

// The plain formula of a density with a shape loses a digit for each tenfold of the shape. The saddle-point
// form loses none, but is much slower, and hides conjugacy.

namespace bmi::dist {

/// Whether a density at `x` takes its saddle-point form. It does if `shape` is huge, or is unknown and either
/// has outcomes so close together that they would make it huge, or belongs to a distribution `with_saddles`.
bool needs_saddle(const Arguments& args, Expr shape, Expr x);

/// The same distribution, for a caller who has found that its unknown shapes can be huge.
Distribution with_saddles(Distribution d);

}  // namespace bmi::dist
