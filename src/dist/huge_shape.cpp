#include "dist/huge_shape.hpp"

namespace bmi::dist {

bool needs_saddle(Expr shape, Expr x) {
  if (!shape->varies || x->varies || x->size < 2) return is_huge(shape);
  // The shape is about the inverse square of the relative spread.
  constexpr double close = 1e-3;
  const double most = largest(x);
  const double least = -largest(-x);
  return shape->range.upper > 1 / (close * close) && least < most && most - least < close * least;
}

}  // namespace bmi::dist
