#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "dist/noise.hpp"
#include "exact/blocks/block.hpp"
#include "exact/blocks/vector_fit.hpp"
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

  /// The Cholesky factor of the covariance, when the matrix has its value in `unknowns`.
  Matrix covariance_root(std::span<double> unknowns) const {
    Eigen::LLT<Matrix> factor(Matrix(in(unknowns)));
    if (!inverse_) factor.compute(Matrix(factor.solve(Matrix::Identity(root_.rows(), root_.rows()))));
    return factor.matrixL();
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

/// Unknown vectors that, given a Wishart matrix, are normal with a multiple of its covariance. Integrating
/// one out takes 1 from the df, and leaves the scatter of the residuals. Their own margins are Student t.
class NormalWishart : public Block {
 public:
  /// The df and the scatter are those of the matrix's margin.
  NormalWishart(Column first, double df, const Matrix& scatter, bool inverse, VectorFit fit)
      : Block(all_columns(first, scatter, fit)),
        matrix_(first, df, scatter, inverse),
        fit_(std::move(fit)),
        scatter_(scatter),
        t_df_(df - static_cast<double>(scatter.rows()) + 1),
        inverse_(inverse) {}

  std::string family() const override { return inverse_ ? "normal-inverse-Wishart" : "normal-Wishart"; }

  Margin margin(double offset, std::span<const Entry> entries) const override {
    const auto is_location = [&](const Entry& entry) { return fit_.places.contains(entry.column); };
    if (std::ranges::none_of(entries, is_location)) return matrix_.margin(offset, entries);
    if (!std::ranges::all_of(entries, is_location)) {
      std::vector<Entry> of_locations;
      std::vector<Entry> of_matrix;
      for (const Entry& entry : entries) (is_location(entry) ? of_locations : of_matrix).push_back(entry);
      return Margin::of_sum(margin(offset, of_locations), matrix_.margin(0, of_matrix));
    }

    // It is a t if it reads one vector, or one component of several.
    const VectorFit::Place first = fit_.places.at(entries[0].column);
    std::vector<Entry> over_vectors;
    std::vector<Entry> over_components;
    for (const auto [column, coefficient] : entries) {
      const VectorFit::Place place = fit_.places.at(column);
      offset += coefficient * fit_.solution(place);
      if (place.component == first.component) over_vectors.push_back({place.vector, coefficient});
      if (place.vector == first.vector)
        over_components.push_back({place.component, coefficient / entries[0].coefficient});
    }
    if (std::max(over_vectors.size(), over_components.size()) < entries.size())
      return heavy_tailed_margin(offset, t_df_);
    double spread = 0;
    for (const Entry& a : over_components) {
      for (const Entry& b : over_components)
        spread += a.coefficient * b.coefficient * scatter_(index(a.column), index(b.column));
    }
    const double variance = fit_.components[0].variance(over_vectors) * spread / t_df_;
    return Margin::of(student_t_law(t_df_, offset, std::sqrt(variance)));
  }

  void draw(Rng& rng, std::span<double> unknowns) const override {
    matrix_.draw(rng, unknowns);
    const Matrix root = matrix_.covariance_root(unknowns);
    std::vector<std::vector<double>> deviations;
    for (const LeastSquares& component : fit_.components) {
      std::vector<double> z(fit_.vector_count());
      for (double& element : z) element = rng.normal();
      deviations.push_back(component.deviation(std::move(z)));
    }
    for (const auto& [column, place] : fit_.places) {
      unknowns[column] = fit_.solution(place);
      for (std::size_t k = 0; k <= place.component; ++k)
        unknowns[column] += root(index(place.component), index(k)) * deviations[k][place.vector];
    }
  }

  double place_centre(std::span<double> unknowns) const override {
    double log_density = matrix_.place_centre(unknowns);
    for (const auto& [column, place] : fit_.places) unknowns[column] = fit_.solution(place);
    for (const LeastSquares& component : fit_.components) log_density += component.log_determinant();
    const double log_volume = matrix_.covariance_root(unknowns).diagonal().array().log().sum();
    return log_density - static_cast<double>(fit_.vector_count()) * log_volume -
           static_cast<double>(fit_.places.size()) * math::log_sqrt_two_pi;
  }

 private:
  static Eigen::Index index(std::size_t i) { return static_cast<Eigen::Index>(i); }

  static std::vector<Column> all_columns(Column first, const Matrix& scatter, const VectorFit& fit) {
    std::vector<Column> columns = columns_from(first, static_cast<std::size_t>(scatter.size()));
    for (const auto& [column, place] : fit.places) columns.push_back(column);
    std::ranges::sort(columns);
    return columns;
  }

  Wishart matrix_;
  VectorFit fit_;
  Matrix scatter_;
  double t_df_;
  bool inverse_;
};

bool is_untouched(const Kernel& kernel) { return kernel == Kernel(); }

/// The df and the scatter are from all the other terms in the matrix.
BlockPointer with_unknown_means(Column first, double df, Matrix scatter, bool inverse,
                                const VectorSquares& squares, std::span<const Kernel> kernels) {
  std::optional<VectorFit> fit = fit_vectors(squares, static_cast<std::size_t>(scatter.rows()));
  if (!fit) throw Mismatch{first};
  for (const auto& [column, place] : fit->places) {
    if (!is_untouched(kernels[column])) throw Mismatch{column};
  }
  scatter += Eigen::Map<const Matrix>(fit->scatter.data(), scatter.rows(), scatter.cols());
  if (fit->places.empty()) return std::make_unique<Wishart>(first, df, scatter, inverse);
  df -= static_cast<double>(fit->vector_count());
  return std::make_unique<NormalWishart>(first, df, scatter, inverse, std::move(*fit));
}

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
    const Matrix scatter = -sign * (slope + slope.transpose());
    const auto squares = terms->second.squares.find(blocks.size());
    blocks.push_back(
        squares == terms->second.squares.end()
            ? std::make_unique<Wishart>(first + start, df, scatter, inverse)
            : with_unknown_means(first + start, df, scatter, inverse, squares->second, statistics.kernels));
  }
  return blocks;
}

}  // namespace bmi::exact
