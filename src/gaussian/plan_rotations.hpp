#pragma once

#include <optional>

#include "graph/rotations.hpp"

namespace bmi::gaussian {

/// Where the entries of [A b] are, in the order that their values will be given. No place is repeated.
struct Places {
  std::size_t row_count = 0;
  std::size_t unknowns = 0;  ///< The columns of A, and so the column of b.
  Positions rows;
  Positions columns;
};

/// Rotations in an order that keeps the triangle sparse. Empty if they would need more than `max_slots`, or
/// if the places alone make A singular.
std::optional<graph::Rotations> plan_rotations(const Places& places, std::size_t max_slots);

}  // namespace bmi::gaussian
