#pragma once

#include <algorithm>
#include <cstddef>

#include "base/allowance.hpp"

namespace bmi::plan {

/// How many rows to work out at a time, in all the draws. The `usual` number suits the cache. But each slice
/// repeats the operations that even one row takes, such as a sum of all of them, so it is made long enough to
/// repay those, within a limit on the memory of the slices that are held `at_once`.
inline std::size_t slice_length(std::size_t usual, double cost_of_one_row, std::size_t numbers_per_row,
                                std::size_t at_once = 1) {
  constexpr double cost_of_using_a_number = 50;
  constexpr double most_bytes = 1 << 28;
  constexpr double most_bytes_in_all = 1 << 30;
  const double bytes =
      std::min(most_bytes, std::min(most_bytes_in_all, memory_left() / 2) / static_cast<double>(at_once));
  const double repaying = std::min(cost_of_one_row / cost_of_using_a_number,
                                   bytes / static_cast<double>(numbers_per_row * sizeof(double)));
  return std::max({std::size_t{1}, usual, static_cast<std::size_t>(std::max(repaying, 0.0))});
}

/// How many elements may be stored in all the draws, to save the slices from repeating work.
inline std::size_t room_for_checkpoints(std::size_t draws) {
  constexpr double most_bytes = 1 << 27;
  return static_cast<std::size_t>(std::min(most_bytes, memory_left() / 4)) /
         (std::max<std::size_t>(draws, 1) * sizeof(double));
}

}  // namespace bmi::plan
