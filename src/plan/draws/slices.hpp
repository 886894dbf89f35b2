#pragma once

#include <algorithm>
#include <cstddef>

namespace bmi::plan {

/// How many rows to work out at a time, in all of so many draws. The `usual` number suits the cache. But each
/// slice repeats the operations that even one row takes, such as a whole recurrence, so it is made long
/// enough to repay those, within a limit on memory.
inline std::size_t slice_length(std::size_t usual, double cost_of_one_row, std::size_t numbers_per_row) {
  constexpr double cost_of_using_a_number = 50;
  constexpr std::size_t most_numbers = std::size_t{1} << 25U;
  const auto repaying = static_cast<std::size_t>(cost_of_one_row / cost_of_using_a_number);
  return std::max({std::size_t{1}, usual, std::min(repaying, most_numbers / numbers_per_row)});
}

}  // namespace bmi::plan
