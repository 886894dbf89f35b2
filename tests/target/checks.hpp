#pragma once

#include <doctest/doctest.h>

#include <numeric>

#include "base/rng.hpp"
#include "target/target.hpp"
#include "tests/model/lowered.hpp"

namespace bmi::test {

using target::Point;

inline Point random_point(std::size_t size, Rng& rng) {
  Point point(size);
  for (double& x : point) x = 2 * rng.uniform() - 1;
  return point;
}

inline double log_abs_determinant(std::vector<Point> rows) {
  double result = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    for (std::size_t i = k + 1; i < rows.size(); ++i) {
      if (std::abs(rows[i][k]) > std::abs(rows[k][k])) std::swap(rows[i], rows[k]);
    }
    result += std::log(std::abs(rows[k][k]));
    for (std::size_t i = k + 1; i < rows.size(); ++i) {
      const double factor = rows[i][k] / rows[k][k];
      for (std::size_t j = k; j < rows.size(); ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  return result;
}

/// Holds a target to the model at a random point: its density is the model's times a Jacobian found by finite
/// differences, its gradient is its density's, and its two maps undo each other. `free` lists the values that
/// the model's density is stated in, if that is not all of them.
inline void check_change_of_variables(const Lowered& lowered, target::Target& target, Rng& rng,
                                      std::vector<std::size_t> free = {}) {
  constexpr double step = 1e-6;
  const std::size_t size = target.dimension();
  if (free.empty()) {
    free.resize(size);
    std::iota(free.begin(), free.end(), 0);
  }
  REQUIRE(free.size() == size);

  const auto density = target.density();
  const Point point = random_point(size, rng);
  const Point values = target.values_at(point);
  const Point returned = target.coordinates_of(values);
  Point gradient(size);
  const double log_density = density->value_and_gradient(point, gradient);

  std::vector<Point> jacobian(size);
  for (std::size_t i = 0; i < size; ++i) {
    Point above = point;
    Point below = point;
    above[i] += step;
    below[i] -= step;
    const Point high = target.values_at(above);
    const Point low = target.values_at(below);
    for (const std::size_t j : free) jacobian[i].push_back((high[j] - low[j]) / (2 * step));
    const double slope = (density->value(above) - density->value(below)) / (2 * step);
    CHECK(gradient[i] == doctest::Approx(slope).epsilon(1e-5));
    CHECK(returned[i] == doctest::Approx(point[i]).epsilon(1e-9));
  }
  CHECK(log_density ==
        doctest::Approx(lowered.log_density(values) + log_abs_determinant(jacobian)).epsilon(1e-7));
}

}  // namespace bmi::test
