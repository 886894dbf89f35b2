#pragma once

#include <cmath>
#include <numeric>

#include "target/flat.hpp"

namespace bmi::target {

inline double dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline double length_of(const Point& x) { return std::sqrt(dot(x, x)); }

inline void subtract(Point& from, double factor, const Point& x) {
  for (std::size_t i = 0; i < from.size(); ++i) from[i] -= factor * x[i];
}

/// Orthonormal vectors, built one at a time by Gram-Schmidt.
class Basis {
 public:
  std::size_t size() const { return vectors_.size(); }
  const Point& operator[](std::size_t which) const { return vectors_[which]; }
  void truncate(std::size_t size) { vectors_.resize(size); }

  /// Takes from `x` its part along each vector, and returns the sizes of those parts.
  Point remove_from(Point& x) const {
    Point parts(size());
    for (std::size_t step = 0; step < 2 * size(); ++step) {  // A second pass restores lost digits.
      const std::size_t i = step % size();
      const double part = dot(vectors_[i], x);
      subtract(x, part, vectors_[i]);
      parts[i] += part;
    }
    return parts;
  }

  /// Adds a vector that is orthogonal to the others, and returns the length that it had.
  double add(Point x) {
    const double length = length_of(x);
    for (double& element : x) element /= length;
    vectors_.push_back(std::move(x));
    return length;
  }

 private:
  std::vector<Point> vectors_;
};

}  // namespace bmi::target
