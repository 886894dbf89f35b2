#pragma once

#include <cstddef>

// docs/language.md states these.

namespace bmi::model::limit {

inline constexpr std::size_t array_elements = 200'000'000;
inline constexpr std::size_t parameter_elements = 10'000'000;
inline constexpr std::size_t loop_passes = 100'000'000;
inline constexpr std::size_t passes_one_by_one = 200'000;
inline constexpr std::size_t expanded_terms = 1'000'000;
inline constexpr std::size_t expanded_depth = 1'000;

}  // namespace bmi::model::limit
