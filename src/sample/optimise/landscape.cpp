#include "sample/optimise/landscape.hpp"

#include <cmath>

#include "sample/climb.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

constexpr double far = math::Objective::far;

/// The landscape as a density of some coordinates, with the others held. Its clones share the landscape.
class Section final : public math::LogDensity {
 public:
  Section(Landscape& landscape, const Point& origin, const std::vector<std::size_t>& moving)
      : landscape_(landscape), origin_(origin), moving_(moving) {}

  Point whole_of(std::span<const double> x) const {
    Point whole = origin_;
    for (std::size_t k = 0; k < moving_.size(); ++k) whole[moving_[k]] = x[k];
    return whole;
  }

  State state_at(std::span<const double> x) const { return landscape_.at(whole_of(x)); }

  std::size_t dimension() const override { return moving_.size(); }
  double value(std::span<const double> x) override { return state_at(x).log_density; }

  double value_and_gradient(std::span<const double> x, std::span<double> gradient) override {
    const State state = state_at(x);
    for (std::size_t k = 0; k < moving_.size(); ++k) gradient[k] = state.gradient[moving_[k]];
    return state.log_density;
  }

  double cost() const override { return landscape_.objective().cost(); }
  std::unique_ptr<LogDensity> clone() const override { return std::make_unique<Section>(*this); }

 private:
  Landscape& landscape_;
  const Point& origin_;
  const std::vector<std::size_t>& moving_;
};

}  // namespace

double rounding_in(double height) { return 1e-14 * (1 + std::abs(height)); }
double clear_gain_over(double height) { return 1e-9 + 1e-12 * std::abs(height); }

Landscape::Landscape(math::Objective& objective) : objective_(objective), ends_(objective.dimension()) {
  Point x(dimension());
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const double side : sides) {
      x[i] = side * far;
      const Point there = objective.parameters(x);
      x[i] *= 2;
      ends_[i][side > 0 ? 1 : 0] = all_finite(there) && objective.parameters(x) == there;
    }
    x[i] = 0;
  }
}

bool Landscape::is_pinned(const Point& x, std::size_t i) const {
  return std::abs(x[i]) >= far && has_end(i, x[i]);
}

std::vector<std::size_t> Landscape::free_at(const Point& x) const {
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!is_pinned(x, i)) free.push_back(i);
  }
  return free;
}

State Landscape::at(Point x) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (is_pinned(x, i)) x[i] = std::copysign(far, x[i]);
  }
  State state{std::move(x), Point(dimension())};
  state.log_density = objective_.value_and_gradient(state.position, state.gradient);
  for (std::size_t i = 0; i < dimension(); ++i) {
    if (is_pinned(state.position, i)) state.gradient[i] = 0;
  }
  if (!std::isfinite(state.log_density) || !all_finite(state.gradient) || !all_finite(state.position)) {
    state.log_density = -HUGE_VAL;
  }
  return state;
}

State Landscape::along(Point x, double length, const Point& direction) {
  stats::add_scaled(x, length, direction);
  return at(std::move(x));
}

double Landscape::height_with(Point x, std::size_t i, double place) {
  x[i] = place;
  Point gradient(dimension());
  return objective_.value_and_gradient(x, gradient);
}

State Landscape::climb(const Point& x, const std::vector<std::size_t>& moving, Rng& rng,
                       const std::function<bool(const Point&)>& is_known) {
  const double worthwhile = is_wide() ? 1e-11 : 1e-5;
  if (moving.empty()) return at(x);
  const Section section(*this, x, moving);
  Evaluator evaluate(section);
  State state{.gradient = Point(moving.size())};
  for (const std::size_t i : moving) state.position.push_back(x[i]);
  evaluate(state);
  const Stop stop = [&](const State& reached) {
    return is_known && is_known(section.whole_of(reached.position));
  };
  if (std::isfinite(state.log_density))
    climb_while(evaluate, state, Point(moving.size(), 1), worthwhile, rng, stop);
  return section.state_at(state.position);
}

}  // namespace bmi::sample
