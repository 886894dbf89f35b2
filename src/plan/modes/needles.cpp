#include "plan/modes/needles.hpp"

#include <algorithm>
#include <cmath>

#include "graph/build.hpp"
#include "model/sites.hpp"
#include "plan/modes/dispersal.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using math::Fn;
using target::Point;

/// In more dimensions, a point has next to no chance of falling in a needle.
constexpr std::size_t most_dimensions = 6;

// The points come in batches, so that the tallest peak does not hide the rest. All of them together may take
// so many arithmetic operations.
constexpr std::size_t batches = 16;
constexpr double largest_batch = 4096;
constexpr double smallest_batch = 32;
constexpr double budget = 3e7;

bool can_turn(Expr node) {
  if (!node->varies || node->op != graph::Op::elementwise) return false;
  if (node->fn == Fn::sin || node->fn == Fn::cos || node->fn == Fn::tan) return true;
  const Expr base = node->args[0];
  return (node->fn == Fn::square || node->fn == Fn::abs || node->fn == Fn::pow) && base->varies &&
         base->range.lower < 0 && base->range.upper > 0;
}

bool may_have_needles(const model::Model& model) {
  std::vector<Expr> arguments;
  for (model::Site site : model.sites) {
    if (site.role == model::Site::Role::factor && site.log_density->varies) return true;
    model::for_each_argument(site.distribution, [&](Expr& arg, std::size_t) { arguments.push_back(arg); });
  }
  return std::ranges::any_of(graph::topological_order(arguments), can_turn);
}

}  // namespace

std::vector<Point> leads_to_needles(const Problem& problem, target::Target& target, const Point& typical,
                                    bool has_gradient) {
  if (target.dimension() > most_dimensions || !may_have_needles(problem.model)) return {};
  const auto density = target.density();
  const double affordable = std::min(largest_batch, budget / batches / density->cost());
  if (affordable < smallest_batch) return {};

  Point gradient(typical.size());
  Rng rng(problem.options.seed, "needles");
  std::vector<Point> leads;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    Point best = typical;
    double highest = -graph::infinity;
    for (const Point& point :
         disperse(problem.model, target, typical, static_cast<std::size_t>(affordable), rng)) {
      const double height =
          has_gradient ? density->value_and_gradient(point, gradient) : density->value(point);
      if (!std::isfinite(height) || height <= highest) continue;
      highest = height;
      best = point;
    }
    leads.push_back(std::move(best));
  }
  return leads;
}

}  // namespace bmi::plan
