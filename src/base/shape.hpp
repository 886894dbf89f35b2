#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/values.hpp"

namespace bmi {

/// The length of each axis of an array, whose elements are in row-major order. A scalar has no axes.
using Shape = std::vector<std::size_t>;

/// Positions in an array, counted from 0.
using Positions = std::vector<std::int32_t>;

inline std::size_t size_of(const Shape& shape) {
  std::size_t size = 1;
  for (const std::size_t length : shape) size *= length;
  return size;
}

}  // namespace bmi
