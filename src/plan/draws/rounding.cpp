#include "plan/draws/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "dist/huge_shape.hpp"
#include "graph/ops.hpp"
#include "math/constants.hpp"

namespace bmi::plan {
namespace {

using target::Point;

// Changes in the log density. The second must come at one point in so many.
constexpr double felt_change = 0.01;
constexpr double ruinous_change = 1;
constexpr std::size_t ruinous_odds = 4;

/// Beyond the exponential of this, a square overflows.
constexpr double remote_logarithm = 300;

struct Neighbours {
  Point next;    ///< A digit away in each continuous coordinate.
  Point beyond;  ///< Farther out in each logarithm that is remote.
};

Neighbours neighbours_of(const target::Target& target, const Point& point) {
  Neighbours found{point, point};
  for (const target::Block& block : target.blocks()) {
    if (block.site->value->range.whole) continue;
    const bool is_logarithm = block.support.lower || block.support.upper;
    for (std::size_t i = block.first_coordinate;
         i < block.first_coordinate + block.transform.coordinates->size; ++i) {
      // Near 0, a logarithm has more digits than the value that it stands for.
      found.next[i] += math::epsilon * std::max(std::abs(point[i]), is_logarithm ? 1.0 : 0.0);
      if (is_logarithm && std::abs(point[i]) > remote_logarithm) found.beyond[i] *= 1.1;
    }
  }
  return found;
}

}  // namespace

Rounding rounding_at(const target::Target& target, std::span<const Point> typical, bool has_gradient) {
  const auto density = target.density();
  Point gradient(target.dimension());
  // The gradient is not wanted, but its program is compiled already.
  const auto height = [&](const Point& point) {
    return has_gradient ? density->value_and_gradient(point, gradient) : density->value(point);
  };
  bool is_felt = false;
  std::size_t ruined = 0;
  for (const Point& point : typical) {
    const auto [next, beyond] = neighbours_of(target, point);
    const double change = std::abs(height(next) - height(point));
    const bool has_run_out = beyond != point && !std::isfinite(height(beyond));
    if (!std::isfinite(change) && !has_run_out) continue;  // It is beside a wall.
    is_felt = is_felt || has_run_out || change > felt_change;
    if (has_run_out || change > ruinous_change) ++ruined;
  }
  if (!is_felt) return Rounding::slight;
  return ruined * ruinous_odds >= typical.size() ? Rounding::ruinous : Rounding::felt;
}

bool is_rough_at(const target::Target& target, math::Objective& objective, Point summit) {
  constexpr double rough_change = 1e-6;
  constexpr int probes = 4;  // One may round as the summit does.
  Point gradient(summit.size());
  const double top = objective.value_and_gradient(summit, gradient);
  for (int i = 0; i < probes; ++i) {
    summit = neighbours_of(target, summit).next;
    const double change = std::abs(objective.value_and_gradient(summit, gradient) - top);
    if (std::isfinite(change) && change > rough_change) return true;
  }
  return false;
}

bool refit_with_saddles(const Problem& problem, Fit& fit) {
  model::Model model = problem.model;
  for (model::Site& site : model.sites) {
    if (site.role == model::Site::Role::factor) continue;
    site.distribution = dist::with_saddles(site.distribution);
    site.log_density = graph::broadcast(dist::log_density(site.distribution, site.value), site.batch);
  }
  if (std::ranges::equal(model.sites, problem.model.sites, {}, &model::Site::log_density,
                         &model::Site::log_density))
    return false;

  const Problem again{model, problem.options, problem.kept, problem.deadline, problem.draws_only};
  const Plan plan = choose(again);
  fit.method = plan.method;
  fit.reason = plan.reason;
  fit.notes = model.notes;
  fit.notes.emplace_back(
      "A shape grew so large that its density lost digits, so a slower formula took over.");
  plan.run(fit);
  return true;
}

}  // namespace bmi::plan
