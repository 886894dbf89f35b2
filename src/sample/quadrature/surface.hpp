#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/deadline.hpp"
#include "math/log_density.hpp"

namespace bmi::sample::quadrature {

/// One or two coordinates. In one dimension the second is 0.
using Place = std::array<double, 2>;

struct Spot {
  Place place{};
  double height = 0;  ///< A log density.
};

/// Why the integral cannot be vouched for.
struct Doubt {
  std::string reason;
  std::optional<Place> lead;  ///< From here, another search would find a peak that this one missed.
};

/// The log density at `place`, with -inf for NaN.
double height_of(math::LogDensity& density, const Place& place);

/// A density in one or two dimensions, and an allowance of evaluations of it.
class Surface {
 public:
  /// `is_logarithm` marks the coordinates that are the log or logit of a parameter.
  Surface(math::LogDensity& density, std::array<bool, 2> is_logarithm, double allowance, Deadline deadline);

  std::size_t dimension() const { return dimension_; }
  bool is_logarithm(std::size_t axis) const { return is_logarithm_[axis]; }

  /// Whether `place` is so far out that the density may overflow a little farther on.
  bool is_remote(const Place& place) const;

  /// Throws `Doubt` if the density is infinite there, or as `spend` does.
  double height(const Place& place);

  /// Counts evaluations. Throws `Doubt` once the allowance or the time is used up.
  void spend(std::size_t evaluations);

  double allowance_left() const { return allowance_ - static_cast<double>(spent_); }

 private:
  math::LogDensity& density_;
  std::size_t dimension_;
  std::array<bool, 2> is_logarithm_;
  double allowance_;
  Deadline deadline_;
  std::size_t spent_ = 0;
};

}  // namespace bmi::sample::quadrature
