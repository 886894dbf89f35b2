#include "sample/spectrum.hpp"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>

namespace bmi::sample {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Eigensystem = Eigen::SelfAdjointEigenSolver<Matrix>;

/// Eigenvalues under this fraction of the largest are rounding error.
constexpr double precision = 1e-15;

/// Added to the scatter of too few draws, so that a direction that they miss keeps variance 1.
constexpr double ridge = 1e-4;

// Every product goes through here, so that Eigen's kernels are compiled once.
Matrix product(const Matrix& a, const Matrix& b) { return a * b; }

Matrix scatter(const Matrix& columns) { return product(columns, columns.transpose()); }

Vector resolved(const Eigensystem& system) {
  return system.eigenvalues().cwiseMax(precision * system.eigenvalues().maxCoeff());
}

/// R such that RR' is the symmetric `matrix` to the given power.
Matrix root_of_power(const Matrix& matrix, double power) {
  const Eigensystem system(matrix);
  return system.eigenvectors() * resolved(system).array().pow(power / 2).matrix().asDiagonal();
}

/// Orthonormal columns that span those of `a` and `b`.
Matrix span_of(const Matrix& a, const Matrix& b) {
  Matrix both(a.rows(), a.cols() + b.cols());
  both << a, b;
  const Eigensystem gram(scatter(both.transpose()));
  const Index rank = (gram.eigenvalues().array() > 1e-9 * gram.eigenvalues().maxCoeff()).count();
  return product(both, gram.eigenvectors().rightCols(rank) *
                           gram.eigenvalues().tail(rank).cwiseSqrt().cwiseInverse().asDiagonal());
}

// With cov(draws) = RR', S = R (R' cov(gradients) R)^-½ R'. The inner matrix is near the identity for a chain
// in equilibrium, so this form keeps its digits when the posterior is nearly collinear.
Matrix fisher_covariance(const Matrix& draws, const Matrix& gradients, double added) {
  const Matrix extra = added * Matrix::Identity(draws.rows(), draws.rows());
  const Matrix root = root_of_power(scatter(draws) + extra, 1);
  const Matrix inner = scatter(product(root.transpose(), gradients)) + added * scatter(root.transpose());
  return scatter(product(root, root_of_power(inner, -0.5)));
}

}  // namespace

std::vector<Axis> principal_axes(std::size_t dimension, std::span<const double> draws,
                                 std::span<const double> gradients) {
  const auto rows = static_cast<Index>(dimension);
  const auto count = static_cast<Index>(draws.size() / dimension);
  const auto as_matrix = [&](std::span<const double> values) -> Matrix {
    return Eigen::Map<const Matrix>(values.data(), rows, count);
  };
  const Matrix x = as_matrix(draws);

  Matrix basis;
  Matrix covariance;
  if (gradients.empty()) {
    covariance = scatter(x) / static_cast<double>(count);
  } else if (const Matrix g = as_matrix(gradients); 2 * count >= rows) {
    covariance = fisher_covariance(x, g, count > rows + rows / 4 + 4 ? 0 : ridge);
  } else {
    basis = span_of(x, g);
    if (basis.cols() == 0) return {};
    covariance = fisher_covariance(product(basis.transpose(), x), product(basis.transpose(), g), ridge);
  }
  if (!covariance.allFinite()) return {};

  const Eigensystem system(covariance);
  const Vector variances = resolved(system);
  if (system.info() != Eigen::Success || !(variances.minCoeff() > 0)) return {};
  const Matrix directions = basis.size() == 0 ? system.eigenvectors() : product(basis, system.eigenvectors());
  std::vector<Axis> axes;
  for (Index k = 0; k < variances.size(); ++k) {
    axes.push_back({Point(directions.col(k).begin(), directions.col(k).end()), variances[k]});
  }
  return axes;
}

double principal_axes_cost(std::size_t dimension, std::size_t draws) {
  const auto rank = static_cast<double>(std::min(dimension, 2 * draws));
  return 40 * rank * rank * rank + 12 * rank * static_cast<double>(dimension * draws);
}

}  // namespace bmi::sample
