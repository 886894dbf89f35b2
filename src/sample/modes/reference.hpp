#pragma once

#include <span>
#include <vector>

#include "base/rng.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

/// A normalised density with independent coordinates, somewhat wider than some regions taken together. A
/// continuous coordinate is normal, and a whole one is a rounded logistic, cut to its bounds.
class Reference {
 public:
  /// Each region is some draws, and all count alike.
  Reference(std::span<const Trace* const> regions,
            std::vector<math::WholeCoordinates::Coordinate> whole = {});

  std::size_t dimension() const { return mean_.size(); }
  void draw(std::span<double> x, Rng& rng) const;
  double log_density(std::span<const double> x) const;

  /// The derivative of that in a continuous coordinate.
  double slope(std::span<const double> x, std::size_t place) const {
    return (mean_[place] - x[place]) / scale_[place] / scale_[place];
  }

  /// Its terms that depend on one of the whole coordinates.
  double log_conditional(std::span<const double> x, std::size_t which) const;

 private:
  double cdf(std::size_t place, double value) const;

  Point mean_;
  Point scale_;
  std::vector<std::size_t> continuous_;
  std::vector<math::WholeCoordinates::Coordinate> whole_;
  double log_constant_ = 0;
};

}  // namespace bmi::sample
