#include "target/feasible.hpp"

#include <algorithm>
#include <cmath>

#include "graph/build.hpp"
#include "target/tails/basis.hpp"

namespace bmi::target {
namespace {

constexpr std::size_t most_dimensions = 200;
constexpr int most_steps = 1000;
constexpr int most_cuts = 60;

/// A step goes this many times as far as would just reach the walls, so as to end inside them.
constexpr double overshoot = 1.2;

/// Each step leaves this much of the squared length along its own direction, for the steps after it.
constexpr double contraction = 0.4;

/// By how much each inequality fails, or 0 where it holds.
std::vector<Expr> breaches_of(const model::Model& model) {
  std::vector<Expr> conditions;
  for (const model::Site& site : model.sites) {
    if (site.role == model::Site::Role::factor) {
      for (const Expr node : graph::topological_order({&site.log_density, 1})) {
        if (is_call(node, math::Fn::log))
          conditions.push_back(node->args[0]->range.is_condition() ? node->args[0] : node->args[0] > 0);
      }
      continue;
    }
    for (const auto& requirement : dist::requirements(site.distribution))
      conditions.push_back(requirement.holds);
    for (const auto& requirement : dist::outcome_requirements(site.distribution, site.value))
      conditions.push_back(requirement.holds);
  }
  std::vector<Expr> breaches;
  while (!conditions.empty()) {
    const Expr condition = conditions.back();
    conditions.pop_back();
    if (!condition->varies) continue;
    if (is_call(condition, math::Fn::logical_and)) {
      conditions.insert(conditions.end(), condition->args.begin(), condition->args.end());
    } else if (is_call(condition, math::Fn::less) || is_call(condition, math::Fn::less_equal)) {
      const Expr excess = condition->args[0] - condition->args[1];
      breaches.push_back(select(excess > 0, excess, 0));
    }
  }
  return breaches;
}

/// Polyak's steps with Shor's dilation of space, whose progress does not depend on the shape of the region.
bool walk(math::LogDensity& breach, Point& x) {
  std::vector<Point> shape(x.size(), Point(x.size()));
  for (std::size_t i = 0; i < x.size(); ++i) shape[i][i] = 1;
  Point slope(x.size());
  Point direction(x.size());
  for (int step = 0; step < most_steps; ++step) {
    const double size = breach.value_and_gradient(x, slope);
    if (size == 0) return true;
    for (std::size_t i = 0; i < x.size(); ++i) direction[i] = dot(shape[i], slope);
    const double square = dot(direction, slope);
    if (!std::isfinite(size / square)) return false;
    // A curved wall can send a full step much too far.
    double length = overshoot * size / square;
    subtract(x, length, direction);
    for (int cut = 0; cut < most_cuts && !(breach.value_and_gradient(x, slope) < 10 * size); ++cut)
      subtract(x, -(length /= 2), direction);
    for (std::size_t i = 0; i < x.size(); ++i)
      subtract(shape[i], (1 - contraction) * direction[i] / square, direction);
  }
  return false;
}

}  // namespace

std::vector<Point> inside_walls(Target& target, std::span<const Point> starts) {
  const std::vector<Expr> breaches = breaches_of(target.model());
  if (breaches.empty() || target.dimension() > most_dimensions) return {};
  const Expr total = target.in_coordinates(sum(graph::concat(breaches)));
  const auto breach = make_density(
      std::make_shared<DensityPrograms>(Total{total, total}, target.inputs(), target.blocks().size()),
      target.settings());
  std::vector<Point> ends;
  for (Point point : starts) {
    if (walk(*breach, point)) ends.push_back(std::move(point));
  }
  return ends;
}

}  // namespace bmi::target
