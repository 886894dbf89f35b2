#pragma once

#include <cstddef>
#include <span>

#include "base/wide.hpp"

namespace bmi::stats {

inline constexpr std::size_t lane_count = 4;

/// Doubles that are added and multiplied side by side.
using Lanes __attribute__((vector_size(lane_count * sizeof(double)), aligned(sizeof(double)), may_alias)) =
    double;

inline const Lanes& lanes_at(const double* first) { return *reinterpret_cast<const Lanes*>(first); }
inline Lanes& lanes_at(double* first) { return *reinterpret_cast<Lanes*>(first); }
inline double total(const Lanes& lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

[[gnu::always_inline]] inline double dot(const double* a, const double* b, std::size_t size) {
  double result = 0;
  std::size_t i = 0;
  if (size >= 2 * lane_count) {
    Lanes even{};
    Lanes odd{};
    for (; i + 2 * lane_count <= size; i += 2 * lane_count) {
      even += lanes_at(a + i) * lanes_at(b + i);
      odd += lanes_at(a + i + lane_count) * lanes_at(b + i + lane_count);
    }
    result = total(even + odd);
  }
  for (; i < size; ++i) result += a[i] * b[i];
  return result;
}

[[gnu::always_inline]] inline double dot(std::span<const double> a, std::span<const double> b) {
  return dot(a.data(), b.data(), a.size());
}

[[gnu::always_inline]] inline double sum(std::span<const double> values) {
  Lanes lanes{};
  std::size_t i = 0;
  for (; i + lane_count <= values.size(); i += lane_count) lanes += lanes_at(&values[i]);
  double result = total(lanes);
  for (; i < values.size(); ++i) result += values[i];
  return result;
}

/// target += factor * values
[[gnu::always_inline]] inline void add_scaled(std::span<double> target, double factor,
                                              std::span<const double> values) {
  for (std::size_t i = 0; i < target.size(); ++i) target[i] += factor * values[i];
}

}  // namespace bmi::stats
