#include "sample/fitted_proposal.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "math/special.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Of the t. With four, half of its chi-square is a sum of two exponentials.
constexpr double degrees = 4;
constexpr std::array heavy_shares{0.1, 0.25, 0.5, 0.9};

// A skew s takes u to u + s (√(u² + bend) - mean_root), which keeps the mean of a standard normal at 0, gives
// it a skewness of about 1.14 s, and leaves the tails straight.
constexpr double bend = 4;
constexpr double mean_root = 2.22;
constexpr double skewness_per_skew = 1.14;
constexpr double most_skew = 0.6;

/// On round axes, a skewness γ adds γ (z² - 1) / 2 to the gradient -z.
double skew_along(const VectorXd& z, const VectorXd& gradient) {
  const VectorXd curve = z.array().square() - 1;
  const double skewness = 2 * curve.dot(gradient + z) / curve.squaredNorm();
  return std::clamp(skewness / skewness_per_skew, -most_skew, most_skew);
}

}  // namespace

// Regressing the gradients on the draws estimates the inverse covariance, and for a normal has no error.
std::optional<FittedProposal> FittedProposal::fit(std::span<const State> draws) {
  const auto size = static_cast<Index>(draws.front().position.size());
  MatrixXd x(size, static_cast<Index>(draws.size()));
  MatrixXd gradients(size, x.cols());
  for (Index k = 0; const State& draw : draws) {
    x.col(k) = VectorXd::Map(draw.position.data(), size);
    gradients.col(k++) = VectorXd::Map(draw.gradient.data(), size);
  }
  const auto count = static_cast<double>(draws.size());
  const VectorXd mean = x.rowwise().mean();
  x.colwise() -= mean;
  const Eigen::LLT<MatrixXd> spread(MatrixXd(x * x.transpose() / count));
  if (spread.info() != Eigen::Success) return {};
  const MatrixXd rough = spread.matrixL();
  const MatrixXd round = spread.matrixL().solve(x);
  const MatrixXd slopes = rough.transpose() * MatrixXd(gradients * round.transpose()) / -count;
  const Eigen::LLT<MatrixXd> precision(MatrixXd((slopes + slopes.transpose()) / 2));
  if (precision.info() != Eigen::Success) return {};
  const MatrixXd root = precision.matrixL().solve(MatrixXd(rough.transpose()));
  const MatrixXd covariance = root.transpose() * root;
  const Eigen::LLT<MatrixXd> shape(covariance);
  if (shape.info() != Eigen::Success) return {};

  const VectorXd shift = covariance * VectorXd(gradients.rowwise().mean());
  x.colwise() -= shift;
  const MatrixXd factor = shape.matrixL();
  const MatrixXd z = shape.matrixL().solve(x);
  const MatrixXd pulls = factor.transpose() * gradients;
  if (!z.allFinite() || !pulls.allFinite()) return {};

  FittedProposal proposal;
  double log_volume = 0;
  for (Index i = 0; i < size; ++i) {
    proposal.centre_.push_back(mean[i] + shift[i]);
    proposal.factor_.emplace_back(factor.row(i).begin(), factor.row(i).begin() + i + 1);
    proposal.skews_.push_back(skew_along(z.row(i), pulls.row(i)));
    log_volume += std::log(factor(i, i));
  }
  const double half = static_cast<double>(size) / 2;
  proposal.log_normal_constant_ = -half * std::log(2 * std::numbers::pi) - log_volume;
  proposal.log_heavy_constant_ = math::lgamma(degrees / 2 + half) - math::lgamma(degrees / 2) -
                                 half * std::log(degrees * std::numbers::pi) - log_volume;
  proposal.choose_heavy_share(draws);
  return proposal;
}

// The mean weight of posterior draws measures the chi-square divergence, which punishes thin tails.
void FittedProposal::choose_heavy_share(std::span<const State> draws) {
  std::vector<Source> sources;
  for (const State& draw : draws) sources.push_back(source_of(draw.position));
  const double level = draws.front().log_density - log_density(sources.front());
  std::array<double, heavy_shares.size()> totals{};
  for (std::size_t i = 0; i < totals.size(); ++i) {
    heavy_share_ = heavy_shares[i];
    for (std::size_t k = 0; k < draws.size(); ++k)
      totals[i] += std::exp(draws[k].log_density - log_density(sources[k]) - level);
  }
  heavy_share_ = heavy_shares[static_cast<std::size_t>(std::ranges::min_element(totals) - totals.begin())];
}

double FittedProposal::draw(std::span<double> position, Rng& rng) const {
  double scale = 1;
  if (rng.uniform() < heavy_share_) scale = std::sqrt(degrees / 2 / (rng.exponential() + rng.exponential()));
  Source source;
  for (std::size_t i = 0; i < position.size(); ++i) {
    const double u = scale * rng.normal();
    const double root = std::sqrt(u * u + bend);
    position[i] = u + skews_[i] * (root - mean_root);
    source.squares += u * u;
    source.stretch *= 1 + skews_[i] * u / root;
  }
  for (std::size_t i = position.size(); i-- > 0;) position[i] = centre_[i] + stats::dot(factor_[i], position);
  return log_density(source);
}

FittedProposal::Source FittedProposal::source_of(std::span<const double> position) const {
  Point z(position.size());
  Source source;
  for (std::size_t i = 0; i < z.size(); ++i) {
    z[i] = (position[i] - centre_[i] - stats::dot(factor_[i].data(), z.data(), i)) / factor_[i][i];
    const double skew = skews_[i];
    const double y = z[i] + skew * mean_root;
    const double u = (y - skew * std::sqrt(y * y + bend * (1 - skew * skew))) / (1 - skew * skew);
    source.squares += u * u;
    source.stretch *= 1 + skew * u / std::sqrt(u * u + bend);
  }
  return source;
}

double FittedProposal::log_density(std::span<const double> position) const {
  return log_density(source_of(position));
}

double FittedProposal::log_density(const Source& source) const {
  const double power = (degrees + static_cast<double>(centre_.size())) / 2;
  const double heavy = log_heavy_constant_ - power * std::log(1 + source.squares / degrees);
  const double ratio = std::exp(log_normal_constant_ - source.squares / 2 - heavy);
  return heavy + std::log((heavy_share_ + (1 - heavy_share_) * ratio) / source.stretch);
}

double FittedProposal::cost() const {
  const auto size = static_cast<double>(centre_.size());
  return 300 + size * (50 + size);
}

}  // namespace bmi::sample
