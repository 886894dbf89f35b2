#include "target/saturation.hpp"

#include <algorithm>
#include <cmath>

#include "graph/build.hpp"

namespace bmi::target {
namespace {

using math::Fn;

constexpr double saturated = 15;
constexpr double wanted = 2;

// These keep the search far cheaper than a warm-up.
constexpr std::size_t most_sigmoids = 16;
constexpr std::size_t most_blocks = 32;
constexpr int sweeps = 3;

bool is_sigmoid(Expr x) {
  return x->varies && std::ranges::any_of(std::array{Fn::inv_logit, Fn::softplus, Fn::inv_probit,
                                                     Fn::log_inv_probit, Fn::tanh},
                                          [&](Fn fn) { return is_call(x, fn); });
}

Point shrunk(Point coordinates, const Block& block, double factor) {
  const bool is_logarithm = block.support.lower || block.support.upper;
  for (double& x : std::span(coordinates).subspan(block.first_coordinate, block.transform.coordinates->size))
    x = is_logarithm ? x + std::log(factor) : x * factor;
  return coordinates;
}

}  // namespace

Saturation::Saturation(Target& target) {
  std::vector<Expr> densities;
  for (const model::Site& site : target.model().sites) densities.push_back(site.log_density);
  std::vector<Expr> depths;
  for (const Expr x : graph::topological_order(densities)) {
    if (is_sigmoid(x) && x->size > 1 && depths.size() < most_sigmoids)
      depths.push_back(sqrt(sum(square(x->args[0])) / static_cast<double>(x->size)));
  }
  if (depths.empty()) return;
  const Expr deepest = max_last(concat(depths));
  for (const Expr unknown : graph::inputs_of(deepest)) {
    if (!unknown->range.whole && blocks_.size() < most_blocks) blocks_.push_back(target.block_of(unknown));
  }
  depth_.emplace(target.machine(target.compile({&deepest, 1})));
}

double Saturation::depth_at(const Point& coordinates) { return run_on(*depth_, coordinates, 1).front(); }

std::optional<Point> Saturation::relieve(Point coordinates) {
  double depth = depth_ ? depth_at(coordinates) : 0;
  if (!(depth > saturated)) return {};
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (const Block* block : blocks_) {
      Point trial = shrunk(coordinates, *block, wanted / depth);
      const double reached = depth_at(trial);
      if (!(reached < 0.99 * depth)) continue;
      if (reached < 2 * wanted) return trial;
      coordinates = std::move(trial);
      depth = reached;
    }
  }
  return depth < saturated ? std::optional(coordinates) : std::nullopt;
}

}  // namespace bmi::target
