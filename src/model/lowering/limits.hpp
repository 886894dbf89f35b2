#pragma once

#include <cstddef>

// docs/language.md states these.

namespace bmi::model::limit {

// A fuzzer should spend its time on the paths to each limit, and not on the honest work below them.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr std::size_t shrinkage = 1000;
#else
inline constexpr std::size_t shrinkage = 1;
#endif

inline constexpr std::size_t array_elements = 200'000'000 / shrinkage;
inline constexpr std::size_t parameter_elements = 10'000'000 / shrinkage;
inline constexpr std::size_t loop_passes = 100'000'000 / shrinkage;
inline constexpr std::size_t passes_one_by_one = 200'000 / shrinkage;
inline constexpr std::size_t pairs = 100'000'000 / shrinkage;
inline constexpr std::size_t expanded_terms = 1'000'000 / shrinkage;
inline constexpr std::size_t expanded_depth = 300;

}  // namespace bmi::model::limit
