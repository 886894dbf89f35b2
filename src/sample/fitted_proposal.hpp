#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/rng.hpp"
#include "sample/state.hpp"

namespace bmi::sample {

/// A density that is close to a nearly normal posterior, has heavier tails, and is easy to draw from. It is a
/// mixture of a standard normal and a multivariate t, skewed along each axis and then mapped linearly.
class FittedProposal {
 public:
  /// From posterior draws with their gradients; nothing if they do not outline a peak.
  static std::optional<FittedProposal> fit(std::span<const State> draws);

  /// Overwrites `position` with a draw, and returns the log density there.
  double draw(std::span<double> position, Rng& rng) const;

  double log_density(std::span<const double> position) const;

  /// Arithmetic operations in one draw.
  double cost() const;

 private:
  FittedProposal() = default;

  /// A position's squared distance from the origin before the skew and the map, and the skew's Jacobian.
  struct Source {
    double squares = 0;
    double stretch = 1;
  };
  Source source_of(std::span<const double> position) const;
  double log_density(const Source& source) const;
  void choose_heavy_share(std::span<const State> draws);

  Point centre_;
  std::vector<Point> factor_;  ///< The rows of the covariance's Cholesky factor, up to the diagonal.
  Point skews_;                ///< Each is between -1 and 1.
  double heavy_share_ = 1;     ///< Of the t in the mixture.
  double log_normal_constant_ = 0;
  double log_heavy_constant_ = 0;
};

}  // namespace bmi::sample
