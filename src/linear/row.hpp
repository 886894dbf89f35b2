#pragma once

#include <cstdint>
#include <vector>

namespace bmi::linear {

struct Entry {
  std::int32_t column;
  double coefficient;
};

/// An affine function of some unknowns: its offset, plus each coefficient times the unknown in its column.
struct Row {
  double offset = 0;
  std::vector<Entry> entries;  ///< The columns increase.

  void multiply_by(double factor) {
    offset *= factor;
    for (Entry& entry : entries) entry.coefficient *= factor;
  }
};

}  // namespace bmi::linear
