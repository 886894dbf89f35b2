#include "target/jumps.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/rng.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

/// Equality is left out: a continuous parameter meets it with probability zero.
bool is_step(Fn fn) {
  return fn == Fn::less || fn == Fn::less_equal || fn == Fn::floor || fn == Fn::ceil || fn == Fn::round ||
         fn == Fn::sign;
}

bool moves_continuously(Expr x) {
  return x && std::ranges::any_of(graph::inputs_of(x), [](Expr input) { return !input->range.whole; });
}

bool is_never_finite(Expr x) { return !std::isfinite(graph::uniform_value(x).value_or(0)); }

bool is_comparison(Expr x) { return is_call(x, Fn::less) || is_call(x, Fn::less_equal); }

/// Whether `a` and `b` are equal wherever the two sides of `comparison` are, as in if(x > c, x - c, 0). It
/// puts one side in place of the other, and tries a random point.
bool meet_at_boundary(Expr comparison, Expr a, Expr b) {
  Expr from = comparison->args[0];
  Expr to = comparison->args[1];
  if (from->size < to->size || (from->size == to->size && graph::uniform_value(from))) std::swap(from, to);
  if (graph::depends_on(to, from)) return false;
  graph::Substitution on_boundary;
  on_boundary.replace(
      from, to->shape.empty() ? graph::broadcast(to, from->shape) : graph::reshape(to, from->shape));
  a = on_boundary(a);
  b = on_boundary(b);
  const Expr agree = abs(a - b) <= 1e-10 * (abs(a) + abs(b));

  const std::vector<Expr> inputs = graph::inputs_of(agree);
  exec::Machine machine(exec::Program(inputs, {&agree, 1}));
  Rng rng(0, "boundary");
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const graph::Range& range = inputs[i]->range;
    const double lower = std::max(range.lower, std::min(range.upper - 1, 0.0));
    for (double& x : machine.input(i)) x = lower + std::min(range.upper - lower, 1.0) * rng.uniform();
  }
  machine.run();
  return std::ranges::find(machine.output(0), 0.0) == machine.output(0).end();
}

/// The operands through which a step would make `x` jump: all of them, but for a wall or a hinge.
std::vector<Expr> exposed_operands(Expr x) {
  const std::vector<Expr>& args = x->args;
  if (is_call(x, Fn::log) && args[0]->range.is_condition()) return {};
  if (is_call(x, Fn::select) && args[0]->varies) {
    if (is_never_finite(args[1]) || is_never_finite(args[2])) return {args[1], args[2]};
    if (is_comparison(args[0]) && meet_at_boundary(args[0], args[1], args[2])) {
      return {args[0]->args[0], args[0]->args[1], args[1], args[2]};
    }
  }
  for (std::size_t i = 0; i < 2 && is_call(x, Fn::multiply); ++i) {
    const Expr condition = args[i];
    if (condition->varies && is_comparison(condition) &&
        meet_at_boundary(condition, args[1 - i], x->graph->constant(0))) {
      return {condition->args[0], condition->args[1], args[1 - i]};
    }
  }
  return args;
}

/// Searches expressions for a step in something that varies. It visits each node once over all its searches.
class StepSearch {
 public:
  bool finds_in(Expr root) {
    std::vector<Expr> pending{root};
    while (!pending.empty()) {
      const Expr x = pending.back();
      pending.pop_back();
      if (!x->varies || !seen_.insert(x).second) continue;
      if (x->op == Op::elementwise && is_step(x->fn) && std::ranges::none_of(x->args, is_never_finite) &&
          moves_continuously(x))
        return true;
      for (const Expr operand : exposed_operands(x)) pending.push_back(operand);
      if (x->body) pending.push_back(with_data(x));
    }
    return false;
  }

 private:
  /// The step of a scan, with its data put back: inside, they look like inputs.
  static Expr with_data(Expr scan) {
    graph::Substitution known;
    for (std::size_t i = 0; i < scan->args.size(); ++i) {
      if (!scan->args[i]->varies) known.replace(scan->body->captures[i], scan->args[i]);
    }
    return known(scan->body->step);
  }

  std::unordered_set<Expr> seen_;
};

bool has_moving_edge(graph::Graph& graph, const dist::Distribution& d) {
  const dist::Support support = dist::support(graph, d);
  return moves_continuously(support.lower) || moves_continuously(support.upper);
}

// Only the arguments are searched: a family's own formula may branch, but it is continuous.
bool jumps(graph::Graph& graph, const dist::Distribution& d, StepSearch& search) {
  if (std::ranges::any_of(d.args, [&](Expr arg) { return search.finds_in(arg); })) return true;
  return std::ranges::any_of(d.parts, [&](const dist::Distribution& part) {
    // At the edge of one component of a mixture, the density drops to that of the others.
    return (d.parts.size() > 1 && has_moving_edge(graph, part)) || jumps(graph, part, search);
  });
}

}  // namespace

const model::Site* find_jump(const model::Model& model) {
  StepSearch search;
  for (const model::Site& site : model.sites) {
    const bool is_factor = site.role == model::Site::Role::factor;
    if (is_factor ? search.finds_in(site.log_density) : jumps(*model.graph, site.distribution, search)) {
      return &site;
    }
  }
  return nullptr;
}

}  // namespace bmi::target
