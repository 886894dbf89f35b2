#include "target/objective.hpp"

#include <cmath>

#include "graph/build.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "target/concave.hpp"
#include "target/kinks.hpp"

namespace bmi::target {
namespace {

std::vector<Expr> joined(std::vector<Expr> first, std::span<const Expr> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Expr inner_product(graph::Graph& graph, std::span<const Expr> a, std::span<const Expr> b) {
  Expr result = graph.constant(0);
  for (std::size_t i = 0; i < a.size(); ++i) result = result + sum(chain(a[i], b[i]));
  return result;
}

/// The transform's value, except that lower + (upper - lower) is not allowed to miss the upper bound.
Expr value_with_exact_ends(const Block& block) {
  const dist::Support& support = block.support;
  const Expr value = block.transform.value;
  if (!support.lower || !support.upper || graph::uniform_value(support.lower) == 0.0) return value;
  if (block.transform.coordinates->shape != value->shape) return value;
  const Expr is_between = logical_and(support.lower > -graph::infinity, support.upper < graph::infinity);
  return select(logical_and(is_between, block.transform.coordinates >= Objective::far), support.upper, value);
}

/// Drops the tests that a parameter lies within bounds that move. Its transform sees to that, but a chain of
/// such bounds is summed in another order, so a maximum on one of them could miss it by a digit.
graph::Substitution within_moving_bounds(const Target& target) {
  graph::Substitution within;
  for (const Block& block : target.blocks()) {
    const Expr value = block.site->value;
    const Expr lower = block.support.lower;
    const Expr upper = block.support.upper;
    const auto drop = [&](Expr test) {
      if (!is_call(test, math::Fn::less_equal)) return;
      within.replace(test,
                     broadcast(lower && upper ? lower <= upper : value->graph->constant(1), test->shape));
    };
    if (lower && lower->varies) drop(lower <= value);
    if (upper && upper->varies) drop(value <= upper);
  }
  return within;
}

Total total_for(const Target& target, Criterion criterion, graph::Substitution& in_coordinates) {
  if (criterion == Criterion::unconstrained_posterior) return target.log_density(in_coordinates);
  graph::Substitution within = within_moving_bounds(target);
  std::vector<Expr> terms;
  for (const model::Site& site : target.model().sites) {
    if (criterion == Criterion::likelihood && site.role == model::Site::Role::latent) continue;
    terms.push_back(in_coordinates(within(site.log_density)));
  }
  return total(*target.model().graph, terms);
}

}  // namespace

Objective::Objective(const Target& target, Criterion criterion)
    : target_(target), coordinates_(target.inputs()) {
  graph::Graph& graph = *target.model().graph;
  std::vector<Expr> definitions;
  for (const Block& block : target.blocks()) {
    definitions.push_back(value_with_exact_ends(block));
    direction_.push_back(graph.input(block.transform.coordinates->shape));
  }
  in_coordinates_ = target.substitution(definitions);
  parameters_.emplace(compile(target.model().unknowns()));

  const Total sharp = total_for(target, criterion, in_coordinates_);
  Kinks kinks = find_kinks(sharp.smooth);
  kinks_ = kinks.widths.size();
  is_concave_ = !has_kinks() && target::is_concave(sharp.value);
  if (has_kinks()) kink_slopes_.emplace(exec::Program(coordinates_, kinks.slopes));

  const std::vector<Expr> inputs = joined(coordinates_, kinks.widths);
  const std::vector<Expr> gradient = graph::gradient(kinks.rounded(sharp.smooth), coordinates_);
  const exec::Program program(inputs, joined({kinks.rounded(sharp.value)}, gradient));
  cost_ = program.cost();
  gradient_.emplace(program);
  hessian_.emplace(exec::Program(joined(inputs, direction_),
                                 graph::gradient(inner_product(graph, gradient, direction_), coordinates_)));
  round_kinks(Point(dimension()), 0);
}

double Objective::value_and_gradient(std::span<const double> x, std::span<double> gradient) {
  target_.deadline().throw_if_cancelled();
  load(*gradient_, x);
  gradient_->run();
  unload(*gradient_, gradient, 1);
  return gradient_->output(0)[0];
}

void Objective::hessian_times(std::span<const double> x, std::span<const double> direction,
                              std::span<double> product) {
  target_.deadline().throw_if_cancelled();
  load(*hessian_, x);
  load(*hessian_, direction, coordinates_.size() + kinks_);
  hessian_->run();
  unload(*hessian_, product);
}

Point Objective::parameters(std::span<const double> x) {
  return run_on(*parameters_, x, total_size(target_.model().unknowns()));
}

void Objective::round_kinks(std::span<const double> x, double loss) {
  if (!has_kinks()) return;
  Point widths = run_on(*kink_slopes_, x, kinks_);
  for (double& width : widths) width = std::isfinite(loss / width) ? loss / width : 0;
  load(*gradient_, widths, coordinates_.size());
  load(*hessian_, widths, coordinates_.size());
}

exec::Program Objective::compile(std::span<const Expr> outputs) {
  std::vector<Expr> rewritten;
  for (const Expr output : outputs) rewritten.push_back(in_coordinates_(output));
  return {coordinates_, rewritten};
}

Point Objective::evaluate(std::span<const Expr> outputs, std::span<const double> x) {
  exec::Machine machine(compile(outputs));
  return run_on(machine, x, total_size(outputs));
}

Point Objective::spread(std::span<const Expr> outputs, std::span<const double> x,
                        std::span<const Point> axes) {
  // A pull-back is linear in its adjoint, so its gradient there is the derivative along a direction.
  graph::Graph& graph = *target_.model().graph;
  std::vector<Expr> derivatives;
  for (const Expr output : outputs) {
    const Expr adjoint = graph.input(output->shape);
    const std::vector<Expr> pulled = graph::vector_jacobian(in_coordinates_(output), adjoint, coordinates_);
    derivatives.push_back(graph::gradient(inner_product(graph, pulled, direction_), {&adjoint, 1}).front());
  }

  exec::Machine machine(exec::Program(joined(direction_, coordinates_), derivatives));
  load(machine, x, direction_.size());
  Point spreads(total_size(outputs));
  for (const Point& axis : axes) {
    const Point change = run_on(machine, axis, spreads.size());
    for (std::size_t i = 0; i < spreads.size(); ++i) spreads[i] = std::hypot(spreads[i], change[i]);
  }
  return spreads;
}

}  // namespace bmi::target
