#pragma once

#include <array>
#include <limits>

namespace bmi::math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;

/// Stirling's series for the error in lgamma: the coefficients of 1 / x, 1 / x³, and so on.
inline constexpr std::array stirling_series{1. / 12,   -1. / 360,      1. / 1260, -1. / 1680,
                                            1. / 1188, -691. / 360360, 1. / 156,  -3617. / 122400};

}  // namespace bmi::math
