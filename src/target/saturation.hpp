#pragma once

#include <optional>

#include "target/target.hpp"

namespace bmi::target {

/// Keeps starts off the plateaus of a model's sigmoids. A slope of 1 on an income makes every probability 0
/// or 1, and where the likelihood has a floor, as a mixture's has, no gradient leads back from there.
class Saturation {
 public:
  explicit Saturation(Target& target);

  /// These coordinates with some blocks shrunk, if they saturate the sigmoids and that ends it.
  std::optional<Point> relieve(Point coordinates);

 private:
  /// The root mean square of the arguments of the sigmoid that is farthest out.
  double depth_at(const Point& coordinates);

  std::vector<const Block*> blocks_;  ///< Those that the arguments depend on.
  std::optional<exec::Machine> depth_;
};

}  // namespace bmi::target
