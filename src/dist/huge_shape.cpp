#include "dist/huge_shape.hpp"

#include <algorithm>

namespace bmi::dist {
namespace {

/// A copy of the catalogue. To point into it is what marks a distribution as being `with_saddles`.
const std::vector<Family>& twins() {
  static const std::vector<Family> copies = [] {
    std::vector<Family> families;
    for (const Family* family : all_families()) families.push_back(*family);
    return families;
  }();
  return copies;
}

}  // namespace

bool needs_saddle(const Arguments& args, Expr shape, Expr x) {
  if (!shape->varies) return is_huge(shape);
  const bool is_asked_for = std::ranges::count(all_families(), args.distribution.family) == 0;
  if (x->varies) return is_asked_for;
  // The shape is about the inverse square of the relative spread.
  constexpr double close = 1e-3;
  const double most = largest(x);
  const double least = -largest(-x);
  if (is_asked_for) return least > 0;
  return shape->range.upper > 1 / (close * close) && least < most && most - least < close * least;
}

Distribution with_saddles(Distribution d) {
  const std::span<const Family* const> all = all_families();
  if (const auto place = std::ranges::find(all, d.family); place != all.end())
    d.family = &twins()[static_cast<std::size_t>(place - all.begin())];
  for (Distribution& part : d.parts) part = with_saddles(std::move(part));
  return d;
}

}  // namespace bmi::dist
