#pragma once

#include "math/whole_coordinates.hpp"
#include "target/target.hpp"

namespace bmi::target {

/// The transform of a discrete parameter, whose coordinates are its values.
Transform whole_transform(Expr value);

/// The bounds of each element of such a parameter, whose coordinates start at `first`.
std::vector<math::WholeCoordinates::Coordinate> whole_bounds(const model::Site& site,
                                                             const dist::Support& support, std::size_t first);

/// Turns any coordinates into ones that the discrete parameters can take. A value that is possible is left
/// alone, and any other is taken as a distance from the bound.
void make_whole(const Target& target, Point& coordinates);

/// What Gibbs steps need to know of a target's discrete parameters.
class WholeConditionals {
 public:
  explicit WholeConditionals(Target& target);

  /// With the target's settings as they are now.
  math::WholeCoordinates current() const;

 private:
  const Target& target_;
  std::vector<std::vector<std::size_t>> groups_;
  std::optional<exec::Program> program_;
};

}  // namespace bmi::target
