#include "model/positions.hpp"

namespace bmi::model {

Positions strided_positions(const Shape& shape, const std::vector<std::size_t>& strides) {
  Positions positions{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Positions longer;
    longer.reserve(positions.size() * shape[axis]);
    for (const std::int32_t start : positions) {
      for (std::size_t i = 0; i < shape[axis]; ++i)
        longer.push_back(static_cast<std::int32_t>(start + i * strides[axis]));
    }
    positions = std::move(longer);
  }
  return positions;
}

Positions row_positions(const Positions& rows, std::size_t width) {
  Positions positions;
  positions.reserve(rows.size() * width);
  for (const std::int32_t row : rows) {
    for (std::size_t i = 0; i < width; ++i) positions.push_back(static_cast<std::int32_t>(row * width + i));
  }
  return positions;
}

}  // namespace bmi::model
