#include "linear/triangle.hpp"

#include <cmath>

#include "exec/simd/kernels.hpp"
#include "math/constants.hpp"

namespace bmi::linear {

// Modified Gram-Schmidt, whose R is as accurate as Householder's (Björck and Paige 1992). Against a column of
// ones it is centring.
std::vector<double> triangle_of(std::span<double> columns, std::size_t width) {
  const exec::Kernels& kernels = exec::supported_kernels().front();
  const std::size_t height = columns.size() / width;
  const auto column = [&](std::size_t j) { return columns.data() + j * height; };
  const auto dot = [&](std::size_t j, std::size_t k) { return kernels.dot(column(j), column(k), height); };
  const auto remove = [&](std::size_t j, std::size_t k, double squares) {
    const double share = dot(j, k) / squares;
    if (share != 0) kernels.add_multiple(column(k), -share, column(j), height);
    return share;
  };

  std::vector<double> triangle(width * width);
  std::vector<double> squares(width);
  for (std::size_t k = 0; k < width; ++k) {
    const double at_first = dot(k, k);
    double left = at_first;
    // Where most of a column cancels, the rounding of the long sums is a large part of what is left, and a
    // second pass removes it.
    for (int pass = 0; pass < 2 && (pass == 0 || left < 1e-4 * at_first); ++pass) {
      for (std::size_t j = 0; j < k; ++j) {
        if (squares[j] > 0) triangle[j * width + k] += std::sqrt(squares[j]) * remove(j, k, squares[j]);
      }
      left = dot(k, k);
    }
    squares[k] = left <= 4 * math::epsilon * math::epsilon * at_first ? 0 : left;
    triangle[k * width + k] = std::sqrt(squares[k]);
  }
  return triangle;
}

}  // namespace bmi::linear
