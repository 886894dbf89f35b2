#include "target/tails/layers.hpp"

#include <algorithm>
#include <cmath>

#include "graph/ops.hpp"
#include "target/start.hpp"
#include "target/tails/terms.hpp"

namespace bmi::target {
namespace {

constexpr double stride = 70;

std::vector<const Block*> children_of(const Target& target, const Ray& ray) {
  std::vector<Expr> parents;
  for (const model::Site* site : ray.sites) parents.push_back(site->value);
  std::vector<const Block*> children;
  for (const Block& block : target.blocks()) {
    if (has_improper_prior(block) || std::ranges::count(parents, block.site->value) > 0) continue;
    if (!graph::dependents({&block.site->log_density, 1}, parents).empty()) children.push_back(&block);
  }
  return children;
}

/// Draws the children from their priors. Whether two draws agreed, at values that did not round to an edge.
bool settle(const Target& target, std::span<const Block* const> children, Point& values) {
  Rng rng(0, "layer");
  for (const Block* child : children) {
    const dist::Distribution prior = prior_given(target, *child->site, values);
    const Point one = dist::draw(prior, child->site->batch, rng);
    const Point other = dist::draw(prior, child->site->batch, rng);
    const auto [lower, upper, whole] = child->site->value->range;
    for (std::size_t i = 0; i < one.size(); ++i) {
      const bool is_inside = one[i] - lower > 1e-20 && upper - one[i] > 1e-12;
      if (!is_inside || !(std::abs(one[i] - other[i]) <= 1e-10 * std::abs(one[i]))) return false;
      values[child->first_value + i] = one[i];
    }
  }
  return true;
}

}  // namespace

void require_no_vanishing_layer(Target& target, const Point& start, std::span<const Ray> rays) {
  for (const Ray& ray : rays) {
    const std::vector<const Block*> children = children_of(target, ray);
    if (children.empty() || ray.spread() != 0) continue;
    Point near = target.values_at(ray.at(start, stride));
    Point far = target.values_at(ray.at(start, 2 * stride));
    if (!settle(target, children, near) || !settle(target, children, far)) continue;

    // The children's priors integrate to 1, and drop out.
    std::vector<Expr> densities;
    std::vector<Expr> jacobians;
    for (const model::Site& site : target.model().sites) {
      if (std::ranges::count(children, &site, &Block::site) == 0) densities.push_back(site.log_density);
    }
    for (const Block& block : target.blocks()) {
      if (std::ranges::count(ray.sites, block.site) > 0) jacobians.push_back(block.transform.log_jacobian);
    }
    const Expr log_volume = sum(graph::concat(jacobians));
    exec::Machine volume = target.machine(target.compile({&log_volume, 1}));
    const double growth =
        run_on(volume, ray.at(start, 2 * stride), 1)[0] - run_on(volume, ray.at(start, stride), 1)[0];
    Terms terms(target.model().unknowns(), densities);
    if (holds_up(terms.at(near), terms.at(far), growth)) fail_open_tail(ray.sites);
  }
}

}  // namespace bmi::target
