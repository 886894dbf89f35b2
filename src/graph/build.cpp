#include "graph/build.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"

namespace bmi::graph {

SharedPositions share(Positions positions) { return std::make_shared<const Positions>(std::move(positions)); }

Range range_of_sum(const Range& term, std::size_t fewest, std::size_t most) {
  const auto greatest = [&](double upper) {
    const auto count = static_cast<double>(upper > 0 ? most : fewest);
    if (count == 0) return 0.0;
    const double total = count * upper;
    if (term.whole && std::abs(total) < 0x1p53) return total;
    const double rounding = 2 * static_cast<double>(most) * std::numeric_limits<double>::epsilon();
    if (upper > 0) return total * (1 + rounding);
    return std::isinf(total) ? upper : total * (1 - rounding);
  };
  return {0 - greatest(-term.lower), greatest(term.upper), term.whole};
}

Shape without_last(Shape shape, std::size_t axes) {
  ensure(shape.size() >= axes, "an array has the axes that an op runs along");
  shape.resize(shape.size() - axes);
  return shape;
}

Shape joined(Shape leading, const Shape& trailing) {
  for (const std::size_t length : trailing) leading.push_back(length);
  return leading;
}

}  // namespace bmi::graph
