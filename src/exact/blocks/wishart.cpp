#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

#include "dist/noise.hpp"
#include "exact/blocks/block.hpp"
#include "exact/laws/families.hpp"
#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"
#include "math/special.hpp"

namespace bmi::exact {
namespace {

using Matrix = Eigen::MatrixXd;

/// |P|^((df - size - 1) / 2) exp(-tr(scatter P) / 2), where the precision P is the unknown or its inverse.
/// Each normal outcome adds 1 to the df, and the outer product of its residual to the scatter.
class Wishart : public Block {
 public:
  Wishart(Column first, double df, const Matrix& scatter, bool inverse)
      : Block(columns_from(first, static_cast<std::size_t>(scatter.size()))),
        size_(static_cast<double>(scatter.rows())),
        df_(df),
        inverse_(inverse) {
    Eigen::LLT<Matrix> factor(scatter);
    if (factor.info() != Eigen::Success || !(df > size_ - 1)) throw Mismatch{first};
    scale_ = inverse ? scatter : factor.solve(Matrix::Identity(scatter.rows(), scatter.rows()));
    root_ = factor.compute(scale_).matrixL();
  }

  std::string family() const override { return inverse_ ? "inv_wishart" : "wishart"; }

  Margin margin(double offset, std::span<const Entry> entries) const override {
    if (const auto [i, j] = place_of(entries[0].column); entries.size() == 1 && i == j) {
      const LawPointer law = inverse_ ? gamma_law((df_ - size_ + 1) / 2, scale_(i, i) / 2, -1)
                                      : gamma_law(df_ / 2, 0.5 / scale_(i, i), 1);
      return Margin::of(law, offset, entries[0].coefficient);
    }
    double mean = 0;
    double variance = 0;
    for (const Entry& a : entries) {
      const auto [i, j] = place_of(a.column);
      mean += a.coefficient * scale_(i, j);
      for (const Entry& b : entries)
        variance += a.coefficient * b.coefficient * covariance(a.column, b.column);
    }
    const double spare = df_ - size_;
    if (!inverse_) return {.mean = offset + df_ * mean, .sd = std::sqrt(variance)};
    return {.mean = spare > 1 ? offset + mean / (spare - 1) : math::not_a_number,
            .sd = spare > 3 ? std::sqrt(variance) : math::not_a_number};
  }

  /// By Bartlett's decomposition.
  void draw(Rng& rng, std::span<double> unknowns) const override {
    Matrix standard = Matrix::Zero(root_.rows(), root_.rows());
    for (Eigen::Index i = 0; i < root_.rows(); ++i) {
      standard(i, i) = std::sqrt(2 * std::exp(dist::draw_log_gamma(rng, (df_ - static_cast<double>(i)) / 2)));
      for (Eigen::Index j = 0; j < i; ++j) standard(i, j) = rng.normal();
    }
    Matrix factor = root_.transpose();
    if (inverse_) {
      standard.triangularView<Eigen::Lower>().solveInPlace(factor);
    } else {
      factor = standard.transpose().lazyProduct(root_.transpose());
    }
    in(unknowns) = factor.transpose().lazyProduct(factor);
  }

  /// At scale / df for an inverse Wishart, and scale × df otherwise.
  double place_centre(std::span<double> unknowns) const override {
    const double multiple = inverse_ ? 1 / df_ : df_;
    in(unknowns) = multiple * scale_;
    const double log_determinant = 2 * root_.diagonal().array().log().sum() + size_ * std::log(multiple);
    double log_density =
        -(size_ + 1) / 2 * log_determinant - size_ * (size_ - 1) / 4 * std::log(std::numbers::pi);
    for (Eigen::Index i = 0; i < root_.rows(); ++i) {
      log_density += df_ / 2 * (std::log(df_ / 2) - 1) - math::lgamma((df_ - static_cast<double>(i)) / 2);
    }
    return log_density;
  }

 private:
  Eigen::Map<Matrix> in(std::span<double> unknowns) const {
    return {&unknowns[columns()[0]], root_.rows(), root_.rows()};
  }

  std::pair<Eigen::Index, Eigen::Index> place_of(Column column) const {
    const auto element = static_cast<Eigen::Index>(column - columns()[0]);
    return {element / root_.rows(), element % root_.rows()};
  }

  double covariance(Column a, Column b) const {
    const auto [i, j] = place_of(a);
    const auto [k, l] = place_of(b);
    const double crossed = scale_(i, k) * scale_(j, l) + scale_(i, l) * scale_(j, k);
    if (!inverse_) return df_ * crossed;
    const double spare = df_ - size_;
    return (2 * scale_(i, j) * scale_(k, l) + (spare - 1) * crossed) /
           (spare * std::pow(spare - 1, 2) * (spare - 3));
  }

  double size_;
  double df_;
  bool inverse_;
  Matrix scale_;
  Matrix root_;  ///< The Cholesky factor of the scale.
};

/// The gradient of the sum of the terms where each matrix is the identity, which is their coefficients.
Values slope_at_identity(std::span<const Expr> terms, Expr input) {
  Expr total = input->graph->constant(0);
  for (const Expr term : terms) total = total + sum(term);
  graph::Substitution at_identity;
  at_identity.replace(input, triangle(input, 0, 1));
  return exec::evaluate(at_identity(graph::gradient(total, {&input, 1})[0]));
}

}  // namespace

std::vector<BlockPointer> wishart_blocks(Expr input, Column first, const Statistics& statistics) {
  const auto terms = statistics.matrices.find(first);
  const auto is_untouched = [](const Kernel& kernel) { return kernel == Kernel(); };
  if (terms == statistics.matrices.end() ||
      !std::ranges::all_of(std::span(statistics.kernels).subspan(first, input->size), is_untouched)) {
    throw Mismatch{first};
  }
  const Values powers = slope_at_identity(terms->second.determinants, input);
  const Values slopes = slope_at_identity(terms->second.traces, input);
  const bool inverse = terms->second.of_inverse;
  const double sign = inverse ? -1 : 1;

  std::vector<BlockPointer> blocks;
  const auto size = static_cast<Eigen::Index>(input->shape.back());
  for (std::size_t start = 0; start < input->size; start += static_cast<std::size_t>(size * size)) {
    const Eigen::Map<const Matrix> slope(&(*slopes)[start], size, size);
    const double df = sign * (2 * (*powers)[start] + static_cast<double>(size + 1));
    blocks.push_back(
        std::make_unique<Wishart>(first + start, df, -sign * (slope + slope.transpose()), inverse));
  }
  return blocks;
}

}  // namespace bmi::exact
