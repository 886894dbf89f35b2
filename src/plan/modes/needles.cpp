#include "plan/modes/needles.hpp"

#include <algorithm>
#include <cmath>

#include "graph/build.hpp"
#include "graph/traits.hpp"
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

bool is_any_of(Expr node, std::initializer_list<Fn> functions) {
  return node->varies && std::ranges::any_of(functions, [&](Fn fn) { return is_call(node, fn); });
}

bool turns(Expr node) {
  if (!is_any_of(node, {Fn::square, Fn::abs, Fn::pow})) return false;
  const Expr base = node->args[0];
  return base->varies && base->range.lower < 0 && base->range.upper > 0;
}

/// A polynomial does not, and so leads up to its peaks from afar.
bool can_level_off(Expr node) {
  if (node->op != graph::Op::elementwise || is_known_combination(node)) return false;
  if (is_call(node, Fn::pow)) return node->args[1]->range.lower < 0;
  return !is_any_of(node, {Fn::multiply, Fn::square, Fn::sqrt, Fn::abs});
}

}  // namespace

bool may_have_needles(const model::Model& model) {
  std::vector<Expr> written;
  for (model::Site site : model.sites) {
    if (site.role == model::Site::Role::factor) written.push_back(site.log_density);
    model::for_each_argument(site.distribution, [&](Expr& arg, std::size_t) { written.push_back(arg); });
  }
  std::vector<Expr> turning;
  for (const Expr node : graph::topological_order(written)) {
    if (is_any_of(node, {Fn::sin, Fn::cos, Fn::tan, Fn::logical_and})) return true;
    if (turns(node)) turning.push_back(node);
  }
  return !turning.empty() && std::ranges::any_of(graph::dependents(written, turning), can_level_off);
}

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
