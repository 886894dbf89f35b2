#include "linear/triangle.hpp"

#include <algorithm>
#include <cmath>

#include "exec/linear_algebra.hpp"
#include "exec/simd/kernels.hpp"
#include "math/constants.hpp"

namespace bmi::linear {
namespace {

/// This many columns are removed from all the later ones at a time, by products of matrices.
constexpr std::size_t panel = 32;

/// Modified Gram-Schmidt, whose R is as accurate as Householder's (Björck and Paige 1992). Against a column
/// of ones it is centring.
class GramSchmidt {
 public:
  GramSchmidt(std::span<double> columns, std::size_t width)
      : columns_(columns.data()),
        width_(width),
        height_(columns.size() / width),
        triangle_(width * width),
        squares_(width) {}

  std::vector<double> run() && {
    for (std::size_t k = 0; k < width_; ++k) squares_[k] = dot(k, k);
    for (std::size_t first = 0; first < width_; first += panel) {
      for (std::size_t k = first; k < std::min(first + panel, width_); ++k) finish_column(k, first);
      if (first + panel < width_) remove_panel(first);
    }
    return std::move(triangle_);
  }

 private:
  double* column(std::size_t j) const { return columns_ + j * height_; }
  double dot(std::size_t j, std::size_t k) const { return kernels_.dot(column(j), column(k), height_); }

  /// Removes the columns from `first` to `k` from column `k`, and gives its sum of squares.
  double remove_earlier(std::size_t k, std::size_t first) {
    for (std::size_t j = first; j < k; ++j) {
      const double share = squares_[j] > 0 ? dot(j, k) / squares_[j] : 0;
      if (share != 0) kernels_.add_multiple(column(k), -share, column(j), height_);
      triangle_[j * width_ + k] += std::sqrt(squares_[j]) * share;
    }
    return dot(k, k);
  }

  /// The columns before `first` have been removed from it already.
  void finish_column(std::size_t k, std::size_t first) {
    const double at_first = squares_[k];
    double left = remove_earlier(k, first);
    // Where most of a column cancels, the rounding of the long sums is a large part of what is left, and a
    // second pass removes it.
    if (left < 1e-4 * at_first) left = remove_earlier(k, 0);
    squares_[k] = left <= 4 * math::epsilon * math::epsilon * at_first ? 0 : left;
    if (squares_[k] == 0) std::fill_n(column(k), height_, 0.0);
    triangle_[k * width_ + k] = std::sqrt(squares_[k]);
  }

  /// Removing the columns Q of a panel one after another takes the shares that solve tril(QᵀQ) S = QᵀA, which
  /// allows for what rounding has left of their overlaps.
  void remove_panel(std::size_t first) {
    const std::size_t next = first + panel;
    const std::size_t later = width_ - next;
    const exec::MatrixView q{column(first), height_};
    std::vector<double> overlaps(panel * panel);
    std::vector<double> products(panel * later);
    std::vector<double> shares(panel * later);
    multiply_by_itself(kernels_, overlaps.data(), q.transposed(), height_, panel, false);
    for (std::size_t j = 0; j < panel; ++j)
      overlaps[j * panel + j] = squares_[first + j] > 0 ? squares_[first + j] : 1;
    multiply_matrices(kernels_, products.data(), q, {column(next), 1, height_}, {panel, height_, later});
    solve_lower(kernels_, shares.data(), overlaps.data(), false, products.data(), panel, later);
    kernels_.add_product(column(next), height_, -1, {shares.data(), 1, later}, q, {later, panel, height_});
    for (std::size_t j = 0; j < panel; ++j) {
      kernels_.add_multiple(&triangle_[(first + j) * width_ + next], std::sqrt(squares_[first + j]),
                            &shares[j * later], later);
    }
  }

  const exec::Kernels& kernels_ = exec::supported_kernels().front();
  double* columns_;
  std::size_t width_;
  std::size_t height_;
  std::vector<double> triangle_;
  std::vector<double> squares_;  ///< Of each column: as it was given, and then as it is finished.
};

}  // namespace

std::vector<double> triangle_of(std::span<double> columns, std::size_t width) {
  return GramSchmidt(columns, width).run();
}

}  // namespace bmi::linear
