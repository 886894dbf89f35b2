#include "target/tails/ridge.hpp"

#include <algorithm>
#include <cmath>

#include "base/rng.hpp"
#include "target/tails/basis.hpp"

namespace bmi::target {
namespace {

/// A column this close to the span of those before it is worth a closer look, at which its row sums must
/// cancel to within `rounding`.
constexpr double suspect = 1e-9;
constexpr double rounding = 1e-13;

/// The columns of a few random sums of the rows. A vector that the matrix takes to zero, they do too.
std::vector<Point> sketch(const Design& a) {
  constexpr int copies = 4;
  const std::size_t height = 2 * a.width + 16;
  std::vector<Point> columns(a.width, Point(height));
  Rng rng(0, "ridge");
  for (const Design::Row row : a.rows) {
    for (int copy = 0; copy < copies; ++copy) {
      const std::size_t place = rng() % height;
      const double weight = rng.uniform() - 0.5;
      for (std::size_t k = row.first; k < row.end; ++k) columns[a.columns[k]][place] += weight * a.values[k];
    }
  }
  return columns;
}

bool annuls(const Design& a, const Point& direction) {
  return std::ranges::all_of(a.rows, [&](Design::Row row) {
    double total = 0;
    double size = 0;
    for (std::size_t k = row.first; k < row.end; ++k) {
      const double term = a.values[k] * direction[a.columns[k]];
      total += term;
      size += std::abs(term);
    }
    return std::abs(total) <= rounding * size;
  });
}

}  // namespace

Point null_vector(const Design& a) {
  std::vector<Point> columns = sketch(a);
  Basis basis;
  std::vector<Point> recipes;  // Each vector of the basis, as a sum of the first columns.
  Point lengths;
  for (std::size_t j = 0; j < a.width; ++j) {
    lengths.push_back(length_of(columns[j]));
    const Point parts = basis.remove_from(columns[j]);
    Point recipe(a.width);
    recipe[j] = 1;
    for (std::size_t i = 0; i < j; ++i) subtract(recipe, parts[i], recipes[i]);
    const double rest = basis.add(std::move(columns[j]));
    for (double& x : recipes.emplace_back(recipe)) x /= rest;
    if (!(rest <= suspect * lengths[j])) continue;
    for (std::size_t i = 0; i < j; ++i) {
      if (std::abs(recipe[i]) * lengths[i] < suspect * lengths[j]) recipe[i] = 0;
    }
    if (annuls(a, recipe)) return recipe;
  }
  return {};
}

}  // namespace bmi::target
