#include "sample/modes/valley.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

double height_along(Evaluator& evaluate, State from, const Point& to, double share) {
  for (std::size_t i = 0; i < to.size(); ++i) from.position[i] = std::lerp(from.position[i], to[i], share);
  evaluate(from);
  return std::isnan(from.log_density) ? -HUGE_VAL : from.log_density;
}

/// A density that is zero unless |normal · (x - origin)| < 1.
class Fenced final : public math::LogDensity {
 public:
  Fenced(const LogDensity& density, Point origin, Point normal)
      : density_(density.clone()), origin_(std::move(origin)), normal_(std::move(normal)) {}

  std::size_t dimension() const override { return density_->dimension(); }
  double cost() const override { return density_->cost(); }
  double value(std::span<const double> x) override { return density_->value(x) + wall(x); }
  double value_and_gradient(std::span<const double> x, std::span<double> gradient) override {
    return density_->value_and_gradient(x, gradient) + wall(x);
  }
  std::unique_ptr<LogDensity> clone() const override {
    return std::make_unique<Fenced>(*density_, origin_, normal_);
  }

 private:
  double wall(std::span<const double> x) const {
    double along = 0;
    for (std::size_t i = 0; i < x.size(); ++i) along += normal_[i] * (x[i] - origin_[i]);
    return std::abs(along) < 1 ? 0 : -HUGE_VAL;
  }

  std::unique_ptr<LogDensity> density_;
  Point origin_;
  Point normal_;
};

}  // namespace

bool has_valley(Evaluator& evaluate, const State& from, const State& to) {
  const double floor = std::min(from.log_density, to.log_density) - shallow;
  // Uneven, so as not to land on the peaks of a periodic density, and close to the ends, for narrow peaks.
  return std::ranges::any_of(std::array{0.47, 0.19, 0.78, 0.03, 0.96}, [&](double share) {
    return height_along(evaluate, from, to.position, share) < floor;
  });
}

std::unique_ptr<math::LogDensity> fence_in(const math::LogDensity& density, const State& peak,
                                           const Point& beyond, const Point& scales) {
  constexpr int probes = 60;
  Evaluator evaluate(density);
  double reach = 1;
  double lowest = HUGE_VAL;
  for (int probe = 1; probe <= probes; ++probe) {
    const double share = std::pow(0.75, probe);
    const double height = height_along(evaluate, peak, beyond, share);
    if (height > lowest) continue;
    lowest = height;
    reach = share;
  }

  Point line = beyond;
  stats::add_scaled(line, -1, peak.position);
  Point normal = line;
  for (std::size_t i = 0; i < normal.size(); ++i) normal[i] = normal[i] / scales[i] / scales[i];
  const double length = reach * stats::dot(normal, line);
  for (double& element : normal) element /= length;
  return std::make_unique<Fenced>(density, peak.position, std::move(normal));
}

}  // namespace bmi::sample
