#include "target/kinks.hpp"

#include "graph/build.hpp"
#include "graph/differentiate.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using math::Fn;

bool is_kink(Expr x) {
  return x->varies && x->size > 0 &&
         (is_call(x, Fn::abs) || is_call(x, Fn::min) || is_call(x, Fn::max) || x->op == graph::Op::max_last);
}

/// `x` on new arguments, with |z| as the hyperbola sqrt(z² + width²).
Expr rounded_off(Expr x, std::span<const Expr> args, Expr width) {
  const Expr a = args.front();
  const Expr b = args.back();
  if (x->op == graph::Op::max_last) return width * log_sum_exp_last(a / width);
  if (x->fn == Fn::abs) return sqrt(square(a) + square(width));
  // The excess over the corner is written so that it does not cancel, and is 0 beside an infinite bound.
  const Expr gap = select(a >= b, a - b, b - a);
  const Expr excess = 0.5 * square(width) / (sqrt(square(gap) + square(width)) + gap);
  return x->fn == Fn::max ? select(a >= b, a, b) + excess : select(a >= b, b, a) - excess;
}

std::vector<Expr> arguments_under(graph::Substitution& substitution, Expr x) {
  std::vector<Expr> args;
  for (const Expr arg : x->args) args.push_back(substitution(arg));
  return args;
}

}  // namespace

Kinks find_kinks(Expr log_density) {
  graph::Graph& graph = *log_density->graph;
  std::vector<Expr> nodes = graph::topological_order({&log_density, 1});
  std::erase_if(nodes, [](Expr x) { return !is_kink(x); });
  if (nodes.empty()) return {};

  // The slope in a node is the gradient in something that is added to it.
  std::vector<Expr> lifts;
  graph::Substitution lifted;
  graph::Substitution at_rest;
  for (const Expr x : nodes) {
    lifts.push_back(graph.input(x->shape));
    lifted.replace(x, graph::rebuild(x, arguments_under(lifted, x)) + lifts.back());
    at_rest.replace(lifts.back(), graph::filled(graph, 0, x->shape));
  }
  const std::vector<Expr> slopes = graph::gradient(lifted(log_density), lifts);

  Kinks kinks;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (graph::is_number(slopes[i], 0)) continue;  // It serves only a condition.
    const Expr x = nodes[i];
    const Expr width = graph.input({}, {.lower = 0});
    const std::vector<Expr> args = arguments_under(kinks.rounded, x);
    kinks.rounded.replace(x, select(width > 0, rounded_off(x, args, width), graph::rebuild(x, args)));
    kinks.widths.push_back(width);
    kinks.slopes.push_back(sqrt(sum(square(at_rest(slopes[i]))) / static_cast<double>(x->size)));
  }
  return kinks;
}

}  // namespace bmi::target
