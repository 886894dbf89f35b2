#pragma once

#include <array>
#include <functional>
#include <vector>

#include "base/rng.hpp"
#include "math/objective.hpp"
#include "sample/state.hpp"

namespace bmi::sample {

/// An objective, with what is known of its coordinates. One that stands for a bounded parameter has an *end*
/// on one side or both, at `math::Objective::far`. While it is there it is *pinned*, and the rest are *free*.
class Landscape {
 public:
  static constexpr std::array sides{-1.0, 1.0};

  explicit Landscape(math::Objective& objective);

  math::Objective& objective() { return objective_; }
  std::size_t dimension() const { return ends_.size(); }

  /// Whether a Hessian costs more than a whole climb.
  bool is_wide() const { return dimension() >= 200; }

  bool has_end(std::size_t i, double side) const { return ends_[i][side > 0 ? 1 : 0]; }
  bool is_bounded(std::size_t i) const { return has_end(i, -1) || has_end(i, 1); }
  bool is_pinned(const Point& x, std::size_t i) const;
  std::vector<std::size_t> free_at(const Point& x) const;

  /// The state at `x`, or at the ends that it has passed. Its density is -inf unless it and the gradient in
  /// the free coordinates are finite; the gradient in the others is 0.
  State at(Point x);

  /// The same, `length` times `direction` from `x`.
  State along(Point x, double length, const Point& direction);

  /// The objective with one coordinate moved to `place`, which may be past its end.
  double height_with(Point x, std::size_t i, double place);

  /// Climbs by L-BFGS in the coordinates `moving`, to about where the height stops rising, or to a point
  /// that `is_known`.
  State climb(const Point& x, const std::vector<std::size_t>& moving, Rng& rng,
              const std::function<bool(const Point&)>& is_known = {});

 private:
  math::Objective& objective_;
  std::vector<std::array<bool, 2>> ends_;
};

/// The change in a height that rounding could account for, and a change that it could not.
double rounding_in(double height);
double clear_gain_over(double height);

}  // namespace bmi::sample
