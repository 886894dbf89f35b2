#include "plan/prior/power_tails.hpp"

#include <algorithm>
#include <cmath>

#include "graph/ops.hpp"
#include "plan/draws/draw_table.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using graph::infinity;
using target::Point;

/// A tail is measured at this distance, its square and its cube.
constexpr double remote = 1e40;
constexpr double slack = 1e-6;

// The parents are drawn so many times, or as many as make so many numbers.
constexpr std::size_t most_draws = 256;
constexpr std::size_t most_numbers = 500'000;

/// The order from which the moments of each element diverge on one `side`: infinite unless its density falls
/// there as a power.
Expr tail_index(const model::Site& site, double side) {
  graph::Graph& graph = *site.value->graph;
  const graph::Range range = site.value->range;
  if (range.whole || site.value->shape != site.batch || std::isfinite(side > 0 ? range.upper : range.lower))
    return graph::filled(graph, infinity, site.value->shape);
  const auto at = [&](int power) {
    return dist::log_density(site.distribution, graph.constant(side * std::pow(remote, power)));
  };
  const Expr inner = (at(1) - at(2)) / std::log(remote);
  const Expr outer = (at(2) - at(3)) / std::log(remote);
  return graph::broadcast(select(abs(outer - inner) < slack, outer - 1, infinity), site.batch);
}

/// The least index that each element has in some draws, and one of those draws.
struct Tails {
  Point indices;
  Point draw;
};

Tails heaviest_tails(const Problem& problem, const predict::Simulator& simulator, double side) {
  std::vector<Expr> indices;
  for (const Expr unknown : simulator.drawn())
    indices.push_back(
        tail_index(*std::ranges::find(problem.model.sites, unknown, &model::Site::value), side));
  const std::size_t width = target::total_size(indices);
  exec::Machine machine(exec::Program(simulator.drawn(), indices));
  Rng rng(problem.options.seed, "power tails");
  Tails tails{Point(width, infinity)};
  for (std::size_t k = 0; k < most_draws && k * width <= most_numbers; ++k) {
    Point draw = simulator.draw(1, {}, rng);
    if (std::ranges::any_of(draw, [](double x) { return std::isnan(x); })) continue;
    std::ranges::transform(tails.indices, target::run_on(machine, draw, width), tails.indices.begin(),
                           [](double a, double b) { return std::fmin(a, b); });
    tails.draw = std::move(draw);
    if (std::ranges::none_of(tails.indices, [](double index) { return std::isfinite(index); })) break;
  }
  return tails;
}

}  // namespace

void clear_moments_of_power_tails(const Problem& problem, const predict::Simulator& simulator,
                                  std::span<Quantity> quantities) {
  for (const double side : {1.0, -1.0}) {
    const Tails tails = heaviest_tails(problem, simulator, side);
    for (const double order : {1.0, 2.0}) {
      const auto lacks_moment = [&](double index) { return index < order + slack; };
      if (std::ranges::none_of(tails.indices, lacks_moment)) continue;
      exec::Machine machine(exec::Program(simulator.drawn(), values_of(problem.kept)));
      const auto read_at = [&](double distance) {
        Point values = tails.draw;
        for (std::size_t i = 0; i < values.size(); ++i) {
          if (lacks_moment(tails.indices[i])) values[i] = side * distance;
        }
        return target::run_on(machine, values, quantities.size());
      };
      const Point near = read_at(remote);
      const Point far = read_at(remote * remote);
      for (std::size_t i = 0; i < quantities.size(); ++i) {
        if (quantities[i].mcse == 0 || !(std::abs(far[i]) > remote / 2 * std::abs(near[i]))) continue;
        quantities[i].sd = quantities[i].mcse = undefined;
        if (order == 1) quantities[i].mean = undefined;
      }
    }
  }
}

}  // namespace bmi::plan
