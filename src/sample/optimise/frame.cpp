#include "sample/optimise/frame.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <cmath>

namespace bmi::sample {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_passes = 4;

// As curvatures, in a basis that was meant to make them 1.
constexpr double well_resolved = 1e-6;
constexpr double least_resolved = 1e-14;

/// A direction is level if it must be this many times longer than its coordinates' own scales to bend by 1.
constexpr double longest = 1e12;

class Framer {
 public:
  Framer(Landscape& landscape, const Point& x)
      : landscape_(landscape), x_(x), free_(landscape.free_at(x)), size_(static_cast<Index>(free_.size())) {}

  std::optional<Frame> find() {
    MatrixXd information = information_times(MatrixXd::Identity(size_, size_));
    sharpness_ = information.diagonal().cwiseAbs().cwiseSqrt();
    frame_.sharpness = spread_out(sharpness_);
    sharpness_ = (sharpness_.array() > 0).select(sharpness_, 1);
    basis_ = sharpness_.cwiseInverse().asDiagonal();
    frame_.log_volume = -sharpness_.array().log().sum();
    information.array().colwise() /= sharpness_.array();
    information.array().rowwise() /= sharpness_.array().transpose();

    for (int pass = 1; basis_.cols() > 0; ++pass) {
      if (!information.allFinite()) return std::nullopt;
      if (pass == 1 && whiten_by_cholesky(information)) break;
      if (whiten_by_spectrum(information, pass == most_passes)) break;
      information = basis_.transpose() * information_times(basis_);
    }
    return std::move(frame_);
  }

 private:
  Point spread_out(const VectorXd& part) const {
    Point whole(x_.size());
    for (std::size_t k = 0; k < free_.size(); ++k) whole[free_[k]] = part(static_cast<Index>(k));
    return whole;
  }

  MatrixXd information_times(MatrixXd directions) {
    Point product(x_.size());
    for (Index j = 0; j < directions.cols(); ++j) {
      landscape_.objective().hessian_times(x_, spread_out(directions.col(j)), product);
      for (std::size_t k = 0; k < free_.size(); ++k)
        directions(static_cast<Index>(k), j) = -product[free_[k]];
    }
    return directions;
  }

  /// The usual case, at a tenth of the cost of the other.
  bool whiten_by_cholesky(const MatrixXd& information) {
    const Eigen::LLT<MatrixXd> factor(information);
    const VectorXd pivots = factor.matrixLLT().diagonal();
    if (factor.info() != Eigen::Success || pivots.minCoeff() < std::sqrt(well_resolved)) return false;
    factor.matrixU().solveInPlace<Eigen::OnTheRight>(basis_);
    frame_.log_volume -= pivots.array().log().sum();
    for (Index j = 0; j < size_; ++j) frame_.falling.push_back(spread_out(basis_.col(j)));
    return true;
  }

  /// Improves the basis, and says whether that has finished the frame.
  bool whiten_by_spectrum(const MatrixXd& information, bool is_last) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> spectrum(information);
    const VectorXd& curvatures = spectrum.eigenvalues();
    const double largest = std::max(1.0, curvatures.cwiseAbs().maxCoeff());
    const VectorXd roots = curvatures.cwiseAbs().cwiseMax(least_resolved * largest).cwiseSqrt();
    const MatrixXd turned = basis_ * spectrum.eigenvectors();
    const bool is_done = is_last || curvatures.cwiseAbs().minCoeff() >= well_resolved * largest;
    frame_.log_volume -= roots.array().log().sum();

    Index kept = 0;
    for (Index j = 0; j < turned.cols(); ++j) {
      const VectorXd direction = turned.col(j) / roots(j);
      const double length = direction.cwiseProduct(sharpness_).cwiseAbs().maxCoeff();
      if (length > longest) {
        frame_.level.push_back(spread_out(direction * (longest / length)));
      } else if (is_done) {
        (curvatures(j) > 0 ? frame_.falling : frame_.rising).push_back(spread_out(direction));
      } else {
        basis_.col(kept++) = direction;
      }
    }
    basis_.conservativeResize(size_, kept);
    return is_done;
  }

  Landscape& landscape_;
  const Point& x_;
  std::vector<std::size_t> free_;
  Index size_;
  VectorXd sharpness_;
  MatrixXd basis_;
  Frame frame_;
};

}  // namespace

std::optional<Frame> frame_at(Landscape& landscape, const Point& x) { return Framer(landscape, x).find(); }

}  // namespace bmi::sample
