#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace bmi::exact {

/// How many halvings by `midpoint` bring any two doubles together.
inline constexpr int halvings = 64;

/// The double with as many others between it and `low` as between it and `high`. Either may be infinite.
inline double midpoint(double low, double high) {
  const auto rank = [](double x) { return std::bit_cast<std::int64_t>(std::abs(x)) * (x < 0 ? -1 : 1); };
  const std::int64_t middle = std::midpoint(rank(low), rank(high));
  return middle < 0 ? -std::bit_cast<double>(-middle) : std::bit_cast<double>(middle);
}

}  // namespace bmi::exact
