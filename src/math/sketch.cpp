#include "math/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bmi/sketch.hpp"

namespace bmi::math {
namespace {

constexpr std::size_t last = std::tuple_size_v<SketchPoints> - 1;
constexpr double outermost = 2e-4;

/// Between its points it is a monotone cubic (Fritsch and Butland 1984), so its density has no steps.
class Sketch final : public Cdf {
 public:
  Sketch(const SketchPoints& quantiles, Traits kind) : Cdf(kind), x_(quantiles) {}

  double at(double x) const override {
    if (traits.is_whole) x = std::floor(x) + 0.5;
    if (x < x_.front()) return 0;
    if (x >= x_.back()) return 1;
    const auto i = static_cast<std::size_t>(std::ranges::upper_bound(x_, x) - x_.begin() - 1);
    const double t = (x - x_[i]) / (x_[i + 1] - x_[i]);
    if (!(t > 0)) return p_[i];
    const double leaving = i == 0 ? 1 : steepness(i, i - 1);
    const double arriving = i + 1 == last ? 1 : steepness(i, i + 1);
    const double share = t * t * (3 - 2 * t) + t * (1 - t) * (leaving * (1 - t) - arriving * t);
    return p_[i] + share * (p_[i + 1] - p_[i]);
  }

  double quantile(double below) const override {
    if (below <= p_.front()) return x_.front();
    if (below >= p_.back()) return x_.back();
    const auto i = static_cast<std::size_t>(std::ranges::upper_bound(p_, below) - p_.begin() - 1);
    const double x = std::lerp(x_[i], x_[i + 1], (below - p_[i]) / (p_[i + 1] - p_[i]));
    return traits.is_whole ? std::round(x) : x;
  }

  const SketchPoints& points() const { return x_; }

 private:
  /// The slope where two cells meet, over the mean slope of the first. It is their harmonic mean.
  double steepness(std::size_t cell, std::size_t neighbour) const {
    const auto run = [&](std::size_t i) { return (x_[i + 1] - x_[i]) / (p_[i + 1] - p_[i]); };
    return 2 / (1 + run(neighbour) / run(cell));
  }

  const SketchPoints& p_ = sketch_levels();
  SketchPoints x_;
};

}  // namespace

const SketchPoints& sketch_levels() {
  static const SketchPoints levels = [] {
    SketchPoints p;
    for (std::size_t i = 0; i <= last; ++i) {
      const double angle = std::numbers::pi * static_cast<double>(i) / last;
      p[i] = std::clamp((1 - std::cos(angle)) / 2, outermost, 1 - outermost);
    }
    return p;
  }();
  return levels;
}

std::shared_ptr<const Cdf> sketch(const SketchPoints& quantiles, Cdf::Traits traits) {
  if (std::ranges::any_of(quantiles, [](double x) { return std::isnan(x); })) return nullptr;
  SketchPoints rising = quantiles;  // Rounding can put two that are nearly equal out of order.
  for (std::size_t i = 1; i <= last; ++i) rising[i] = std::max(rising[i], rising[i - 1]);
  return std::make_shared<const Sketch>(rising, traits);
}

std::shared_ptr<const Cdf> sketch(const std::function<double(double)>& quantile, Cdf::Traits traits) {
  SketchPoints quantiles;
  std::ranges::transform(sketch_levels(), quantiles.begin(), std::cref(quantile));
  return sketch(quantiles, traits);
}

}  // namespace bmi::math

namespace bmi {

std::vector<double> sketch_points(const Cdf& cdf) {
  const auto* sketch = dynamic_cast<const math::Sketch*>(&cdf);
  return sketch ? std::vector(sketch->points().begin(), sketch->points().end()) : std::vector<double>();
}

std::shared_ptr<const Cdf> cdf_through(std::span<const double> points, Cdf::Traits traits) {
  math::SketchPoints quantiles;
  if (points.size() != quantiles.size()) return nullptr;
  std::ranges::copy(points, quantiles.begin());
  return math::sketch(quantiles, traits);
}

}  // namespace bmi
