#pragma once

#include <functional>
#include <optional>

#include "target/target.hpp"

namespace bmi::target {

/// A way out to infinity, which carries a whole neighbourhood of its start along with it. So if the mass that
/// it sweeps is infinite, the posterior's is too.
struct Ray {
  /// After a distance t, a coordinate that is a logarithm has gained `rate` × t. Any other has a `pivot`, and
  /// is exp(`rate` × t) times as far from that.
  struct Move {
    std::size_t coordinate;
    double rate;
    std::optional<double> pivot;
  };

  std::vector<Move> moves;
  std::vector<const model::Site*> sites;  ///< Of the parameters that move.

  /// How fast the terms of the density may gain, in all. A parameter that moves only by `rate` × t gets
  /// nowhere near infinity, so on a ray that has one, a gain may be just that of nearing the data.
  double most_gain = graph::infinity;

  Point at(Point start, double distance) const;

  /// The log of the factor by which the neighbourhood's volume grows over a unit of distance.
  double spread() const;
};

bool has_improper_prior(const Block& block);

/// Both ways along each of the first few hundred coordinates of the blocks that are `chosen`. `widths` has a
/// length for each coordinate.
std::vector<Ray> axis_rays(const Target& target, const Point& start, const Point& widths,
                           const std::function<bool(const Block&)>& chosen);

/// Rays on which parameters move together, and some have improper priors: two bounded ones with a fixed ratio
/// or product, and all the flat locations in step with a scale.
std::vector<Ray> joint_rays(const Target& target, const Point& start, const Point& widths);

/// Rays along which a parameter with an improper prior can trade with another, as in a * b, a / b, a * b^2 or
/// a * exp(b), where one at least is unbounded.
std::vector<Ray> curved_rays(const Target& target);

}  // namespace bmi::target
