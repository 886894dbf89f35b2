#include "target/improper.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "target/start.hpp"
#include "target/tails/exact_fit.hpp"
#include "target/tails/flat_priors.hpp"
#include "target/tails/layers.hpp"
#include "target/tails/shifts.hpp"
#include "target/tails/terms.hpp"

namespace bmi::target {
namespace {

/// A distance along a ray that is beyond any real scale, though a square at twice this does not overflow.
constexpr double stride = 140;

std::vector<Ray> rays_from(const Target& target, const Point& start) {
  Point widths;
  for (const double x : start) widths.push_back(std::max(1.0, std::abs(x)));
  std::vector<Ray> rays = axis_rays(target, start, widths, has_improper_prior);
  std::ranges::move(joint_rays(target, start, widths), std::back_inserter(rays));
  return rays;
}

/// The proofs move a parameter by multiplying it, which takes it nowhere from 0.
Point off_origin(const Target& target, Point point) {
  constexpr double negligible = 1e-30;
  Rng rng(0, "origin");
  for (const Block& block : target.blocks()) {
    if (block.support.kind != dist::Support::Kind::real) continue;
    for (double& x : std::span(point).subspan(block.first_coordinate, block.transform.coordinates->size)) {
      if (std::abs(x) < negligible) x = 0.5 + rng.uniform();
    }
  }
  return point;
}

double gains(const Point& before, const Point& after) {
  double total = 0;
  for (std::size_t i = 0; i < before.size(); ++i) total += std::max(after[i] - before[i], 0.0);
  return total;
}

void follow(Target& target, const Point& start, std::span<const Ray> rays, bool has_gradient) {
  const auto density = target.density();
  Point gradient(start.size());
  // The gradient is not wanted, but its program is compiled already.
  const auto height = [&](const Point& point) {
    return has_gradient ? density->value_and_gradient(point, gradient) : density->value(point);
  };
  std::optional<Terms> terms;
  const auto terms_at = [&](Point point) {
    if (!terms) terms.emplace(target.inputs(), target.terms());
    point.insert(point.end(), target.settings().begin(), target.settings().end());
    return terms->at(point);
  };

  for (const Ray& ray : rays) {
    const Point near = ray.at(start, stride);
    const Point far = ray.at(start, 2 * stride);
    const double allowed = stride * ray.spread();
    const double last = height(far);
    if (!std::isfinite(last) || height(near) - last > allowed + 0.01 + 1e-12 * std::abs(last)) continue;
    const Point before = terms_at(near);
    const Point after = terms_at(far);
    if (holds_up(before, after, allowed) && gains(before, after) <= stride * ray.most_gain + 1)
      fail_open_tail(ray.sites);
  }
}

}  // namespace

void require_proper_tails(Target& target, const Point& start, bool has_gradient) {
  if (std::ranges::none_of(target.blocks(), has_improper_prior)) return;
  const Point point = off_origin(target, start);
  const std::vector<Ray> rays = rays_from(target, point);
  // Of several proofs, that with the fewest parameters says most.
  const auto joint = std::ranges::find_if(rays, [](const Ray& ray) { return ray.moves.size() > 1; });
  follow(target, point, {rays.begin(), joint}, has_gradient);
  require_flat_priors_pinned(target.model(), target.values_at(point));
  follow(target, point, {joint, rays.end()}, has_gradient);
  follow(target, point, curved_rays(target), has_gradient);
  require_none_absorbed(target.model(), target.values_at(point));
}

void require_proper_limits(const model::Model& model) {
  if (std::ranges::any_of(model.unknowns(), [](Expr x) { return x->range.whole; })) return;
  Target target(model, false);
  Point start;
  try {
    Rng rng(0, "limits");
    start = StartFinder(target, false).find(rng);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::usage) throw;
    return;  // The method may yet find a start, from values that it is given, or else will say why not.
  }
  const std::vector<Ray> rays = rays_from(target, start);
  require_no_vanishing_layer(target, start, rays);
  require_no_exact_fit(model, target.values_at(start));
  require_proper_tails(target, start, false);
  require_no_free_shift(model, target.values_at(start));
}

}  // namespace bmi::target
