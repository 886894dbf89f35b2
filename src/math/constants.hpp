#pragma once

#include <limits>

namespace bmi::math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;

}  // namespace bmi::math
