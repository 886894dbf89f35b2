#pragma once

#include <cmath>
#include <utility>

#include "sample/state.hpp"

namespace bmi::sample {

/// A density that is blind to some coordinates, but for a spring that draws each to where it is held.
class Held final : public math::LogDensity {
 public:
  struct Pin {
    std::size_t coordinate;
    double at;
    double scale;
  };

  Held(const LogDensity& density, std::vector<Pin> pins)
      : density_(density.clone()), pins_(std::move(pins)) {}

  std::size_t dimension() const override { return density_->dimension(); }
  double cost() const override { return density_->cost(); }
  double value(std::span<const double> x) override { return density_->value(pinned(x)) - strain(x); }
  std::unique_ptr<LogDensity> clone() const override { return std::make_unique<Held>(*density_, pins_); }

  double value_and_gradient(std::span<const double> x, std::span<double> gradient) override {
    const double log_density = density_->value_and_gradient(pinned(x), gradient);
    for (const Pin& pin : pins_)
      gradient[pin.coordinate] = (pin.at - x[pin.coordinate]) / pin.scale / pin.scale;
    return log_density - strain(x);
  }

 private:
  const Point& pinned(std::span<const double> x) {
    point_.assign(x.begin(), x.end());
    for (const Pin& pin : pins_) point_[pin.coordinate] = pin.at;
    return point_;
  }

  double strain(std::span<const double> x) const {
    double total = 0;
    for (const Pin& pin : pins_) total += std::pow((x[pin.coordinate] - pin.at) / pin.scale, 2) / 2;
    return total;
  }

  std::unique_ptr<LogDensity> density_;
  std::vector<Pin> pins_;
  Point point_;
};

}  // namespace bmi::sample
