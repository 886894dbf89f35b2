#pragma once

#include <memory>
#include <vector>

#include "base/rng.hpp"
#include "math/log_density.hpp"
#include "math/whole_coordinates.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

/// One chain's whole-number coordinates, and the steps that move them between the transitions of the others.
class Gibbs {
 public:
  Gibbs(const math::LogDensity& density, math::WholeCoordinates whole, Point start);

  /// The density of the continuous coordinates, given the whole ones as they are at each call. It and its
  /// clones refer to this object.
  std::unique_ptr<math::LogDensity> conditional();

  /// Every coordinate, with these for the continuous ones.
  const Point& position(std::span<const double> continuous);
  Point continuous() const;

  /// Takes the whole coordinates of another chain.
  void join(const Gibbs& other) { point_ = other.point_; }

  void move_to(const Point& point) { point_ = point; }

  /// Moves each whole coordinate, and may move the continuous ones along with them.
  void sweep(Point& continuous, Rng& rng, bool tuning);

 private:
  using Group = std::vector<std::size_t>;

  /// How the continuous coordinates follow one whole coordinate: a running regression on it.
  struct Ridge {
    std::size_t which;
    Point means;
    Point covariances;
    double mean = 0;
    double variance = 0;
    double step = 1;
  };

  double& value(std::size_t which) { return point_[whole_.list[which].place]; }
  bool allows(std::size_t which, double value) const;

  void redraw(const Group& group, Rng& rng);
  void walk(const Group& group, Rng& rng, bool tuning);
  void find_peaks(const Group& group);
  void hop(const Group& group, Rng& rng);
  void move_pair(Rng& rng);
  void follow(Ridge& ridge, Rng& rng, bool tuning);
  void learn(Ridge& ridge);
  bool decide(std::size_t which, double score, Rng& rng);
  bool decide(Rng& rng);

  std::unique_ptr<math::LogDensity> density_;
  math::WholeCoordinates whole_;
  std::vector<std::size_t> continuous_places_;
  std::vector<Group> listed_;  ///< Groups whose values are few enough to try them all.
  std::vector<Group> walked_;
  std::vector<Ridge> ridges_;
  Point point_;
  Point proposal_;
  double log_density_ = 0;  ///< At `point_`, during the moves that `decide`.
  Point steps_;             ///< By whole coordinate, as are the next two.
  Point kept_;
  Point kept_scores_;
  std::vector<Point> peaks_;  ///< By whole coordinate: where its conditional peaked when warm-up ended.
  std::size_t tunings_ = 0;
};

}  // namespace bmi::sample
