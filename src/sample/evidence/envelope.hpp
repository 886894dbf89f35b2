#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/rng.hpp"
#include "sample/metric.hpp"

namespace bmi::sample {

/// Roughly where a mode is, and its shape.
struct Outline {
  Point centre;
  std::shared_ptr<const Metric> metric;
};

/// A mixture of normals, one for each mode of a posterior.
class Envelope {
 public:
  /// A normal on the round coordinates of an outline.
  struct Component {
    Outline outline;
    Point mean;
    Metric shape;
    double weight;
  };

  explicit Envelope(std::vector<Component> components);

  void draw(std::span<double> position, Rng& rng) const;
  double log_density(std::span<const double> position) const;

 private:
  std::vector<Component> components_;
  Point log_heights_;
};

/// Fits an envelope to draws that it is shown one at a time, in bounded memory.
class EnvelopeFitter {
 public:
  explicit EnvelopeFitter(std::span<const Outline> outlines);

  void add(std::span<const double> position);
  Envelope fit() const;

 private:
  /// The draws that are nearest to one outline, on its round coordinates.
  struct Cluster {
    Outline outline;
    double log_volume;
    Point sums;
    Point squares;
    std::size_t count = 0;
    Point kept;  ///< The first draws, end to end, if they are to show correlations.

    Envelope::Component fit(double weight) const;
  };

  std::vector<Cluster> clusters_;
};

}  // namespace bmi::sample
