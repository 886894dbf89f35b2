#pragma once

#include "sample/quadrature/line.hpp"
#include "sample/quadrature/surface.hpp"

namespace bmi::sample::quadrature {

/// The profile of a surface along one axis: the highest point across it, for each place along it. To climb
/// the profile is to climb the surface, however thin, skew or bent its ridge. In one dimension it is the
/// surface.
class Ridge {
 public:
  /// `step` suits a search across the axis from `start`.
  Ridge(Surface& surface, std::size_t axis, const Place& start, double step);

  Spot at(double along);

  /// The highest so far.
  const Spot& top() const { return top_; }

  /// Across the ridge at the latest spot; 1 in one dimension.
  double width();

 private:
  Place place(double along, double across) const;
  Line section(double along);

  Surface& surface_;
  std::size_t axis_;
  Spot top_;
  double step_;       ///< That suits the section through `top_`.
  double slope_ = 0;  ///< How the crests have moved across, for each unit along.
  double latest_along_ = 0;
  Crest latest_;
};

}  // namespace bmi::sample::quadrature
