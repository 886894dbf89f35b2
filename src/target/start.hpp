#pragma once

#include "base/rng.hpp"
#include "target/saturation.hpp"
#include "target/target.hpp"

namespace bmi::target {

/// The prior of `site`, when the unknowns have these `values`.
dist::Distribution prior_given(const Target& target, const model::Site& site, std::span<const double> values);

/// Points to look for modes from, most of them drawn from the priors. Each prior takes its parents from the
/// coordinates `typical`, and is stood in for by a box if it is improper, unless `drawn` has values for it: a
/// list for each point, with NaN for the rest.
std::vector<Point> disperse(Target& target, const Point& typical, std::size_t count, Rng& rng,
                            std::span<const Point> drawn = {});

/// Finds dispersed points to start chains from, at whatever scale the parameters have.
class StartFinder {
 public:
  /// `given` has a value for each element of each unknown, or NaN to leave it free; it may be empty.
  StartFinder(Target& target, bool needs_gradient, Point given = {});

  /// Coordinates with a finite density, and gradient if that is needed. If a long search finds none, throws
  /// at the site that is most often to blame.
  Point find(Rng& rng);

 private:
  struct Candidate {
    Point coordinates;
    double log_density;  ///< -inf where a chain cannot start.
  };

  Candidate assess(Point coordinates);
  Point with_given_values(Point coordinates);
  Point with_prior_draws(Point coordinates, std::span<const Block> group, Rng& rng);
  Candidate search_widely(Rng& rng);

  /// Nearer the origin, if it is far up the wall of an exponential, from where a climb may land anywhere.
  Candidate drawn_in(Candidate start);

  [[noreturn]] void blame(std::span<const Point> failures);

  Target& target_;
  std::unique_ptr<math::LogDensity> density_;
  bool needs_gradient_;
  Point given_;
  Point gradient_;
  Saturation saturation_{target_};
};

}  // namespace bmi::target
