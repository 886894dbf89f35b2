#pragma once

#include "base/allowance.hpp"
#include "exact/algebra/unknowns.hpp"

namespace bmi::exact {

/// The least value of Σ weight × row², and the sparse triangular R with RᵀR = AᵀWA, where A holds the rows'
/// entries. R comes from Givens rotations of the rows (George and Heath 1980): forming AᵀWA would lose every
/// digit when a predictor is far from 0.
class LeastSquares {
 public:
  /// The rows' columns run from 0 to count - 1. Nothing if the work would be more than a sampler's.
  /// If they stand for `compressed_rows` others, they have the rounding of so many.
  static std::optional<LeastSquares> solve(const LinearRows& rows, std::span<const double> weights,
                                           std::size_t count, std::size_t compressed_rows = 0);

  /// A column that the rows leave free, if there is one. Nothing else may then be asked.
  std::optional<Column> undetermined() const { return undetermined_; }

  double solution(Column column) const { return solution_[ranks_[column]]; }
  double sum_of_squares() const { return sum_of_squares_; }
  double log_determinant() const;  ///< Of R.

  /// cᵀ(RᵀR)⁻¹c, where c has these entries.
  double variance(std::span<const Entry> entries) const;

  /// R⁻¹z, by column: standard normals become a deviation from the solution.
  std::vector<double> deviation(std::vector<double> z) const;

 private:
  LeastSquares() = default;

  bool find_pattern(const LinearRows& rows, const std::vector<std::vector<std::size_t>>& rows_from);
  bool rotate(const LinearRows& rows, std::span<const double> weights,
              const std::vector<std::vector<std::size_t>>& rows_from);
  void find_undetermined(const LinearRows& rows, std::span<const double> weights, std::size_t roundings);
  void refine(const LinearRows& rows, std::span<const double> weights);
  void invert_on_pattern();
  void solve_upper(std::span<double> x) const;

  std::size_t count() const { return ranks_.size(); }
  double diagonal(std::size_t rank) const { return values_[starts_[rank]]; }

  /// Each column's place in the order of elimination, by which everything below is numbered.
  std::vector<std::size_t> ranks_;

  // R, row by row, each starting on the diagonal.
  std::vector<std::size_t> starts_{0};
  std::vector<std::size_t> places_;
  std::vector<double> values_;
  MemoryClaim claim_;

  std::vector<double> solution_;
  std::vector<double> inverse_;  ///< (RᵀR)⁻¹ on the pattern of R, if R is large.
  double sum_of_squares_ = 0;
  std::optional<Column> undetermined_;
};

}  // namespace bmi::exact
