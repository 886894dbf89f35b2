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

constexpr int power_iterations = 2;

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

/// Orthonormal columns with the same span, by Gram-Schmidt; fewer, if some add nothing.
Matrix orthonormal(Matrix columns) {
  Index rank = 0;
  for (Index k = 0; k < columns.cols(); ++k) {
    Vector rest = columns.col(k);
    for (Index j = 0; j < rank; ++j) rest -= columns.col(j).dot(rest) * columns.col(j);
    if (rest.norm() > 1e-6 * columns.col(k).norm()) columns.col(rank++) = rest.normalized();
  }
  return columns.leftCols(rank);
}

/// About the `count` directions in which `samples` vary most, by subspace iteration from some of them.
Matrix leading_directions(const Matrix& samples, Index count) {
  const Matrix transposed = samples.transpose();
  Matrix directions = samples(Eigen::all, Eigen::seqN(0, count, samples.cols() / count));
  for (int i = 0; i < power_iterations; ++i) {
    directions = product(samples, product(transposed, orthonormal(directions)));
  }
  return directions;
}

// With cov(draws) = RR', S = R (R' cov(gradients) R)^-½ R'. The inner matrix is near the identity for a
// chain in equilibrium, so this form keeps its digits when the posterior is nearly collinear.
Matrix fisher_covariance(const Matrix& draws, const Matrix& gradients) {
  const Matrix root = root_of_power(scatter(draws), 1);
  return scatter(product(root, root_of_power(scatter(product(root.transpose(), gradients)), -0.5)));
}

}  // namespace

std::vector<Axis> principal_axes(std::size_t dimension, std::span<const double> draws,
                                 std::span<const double> gradients, std::size_t rank) {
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
  } else if (const Matrix g = as_matrix(gradients); rank == dimension) {
    covariance = fisher_covariance(x, g);
  } else {
    // The draws show the widest directions, and the gradients the narrowest.
    const Matrix wide = leading_directions(x, static_cast<Index>(rank / 2));
    const Matrix narrow = leading_directions(g, static_cast<Index>(rank / 2));
    basis.resize(rows, wide.cols() + narrow.cols());
    basis << wide, narrow;
    basis = orthonormal(basis);
    if (basis.cols() == 0) return {};
    covariance = fisher_covariance(product(basis.transpose(), x), product(basis.transpose(), g));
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

double principal_axes_cost(std::size_t dimension, std::size_t draws, std::size_t rank) {
  const auto size = static_cast<double>(rank);
  const double products = rank == dimension ? 3 : 3 + 2 * power_iterations;
  return 40 * size * size * size + 2 * products * size * static_cast<double>(dimension * draws);
}

}  // namespace bmi::sample
