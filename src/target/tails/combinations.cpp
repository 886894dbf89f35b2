#include "target/tails/combinations.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "graph/build.hpp"
#include "graph/ops.hpp"
#include "graph/traits.hpp"
#include "graph/traverse.hpp"
#include "target/tails/terms.hpp"

namespace bmi::target {

namespace {

using graph::Expr;

/// A lookup at positions that data give, as when outcomes choose their cutpoints.
bool is_known_lookup(Expr x) { return x->op == graph::Op::lookup && !x->args[1]->varies; }

/// `x` with those as gathers, which affine forms see through.
Expr with_gathers(Expr x) {
  graph::Substitution gathers;
  for (const Expr node : graph::topological_order({&x, 1})) {
    if (!node->varies || !is_known_lookup(node)) continue;
    const Expr places = node->args[1];
    const Expr known = x->graph->constant(places->shape, exec::evaluate(places)->copy());
    gathers.replace(node, lookup(gathers(node->args[0]), known));
  }
  return gathers(x);
}

}  // namespace

std::vector<Expr> combinations_of(const model::Model& model, std::span<const Expr> unknowns) {
  const std::vector<Expr> roots = Terms::log_densities_of(model);
  std::unordered_set<Expr> linear;
  std::unordered_set<Expr> curved;
  std::unordered_set<Expr> exposed;
  std::vector<Expr> combinations;
  const auto add = [&](Expr node) {
    if (exposed.insert(node).second) combinations.push_back(node);
  };
  const auto expose = [&](Expr node) {
    if (linear.contains(node)) add(node);
  };
  for (const Expr node : graph::dependents(roots, unknowns)) {
    const bool is_first_bend = std::ranges::none_of(node->args, [&](Expr x) { return curved.contains(x); });
    if (is_first_bend &&
        (node->op == graph::Op::input || is_known_combination(node) || is_known_lookup(node))) {
      linear.insert(node);
      continue;
    }
    curved.insert(node);
    const bool compares = is_call(node, math::Fn::less) || is_call(node, math::Fn::less_equal);
    if (compares && linear.contains(node->args[0]) && linear.contains(node->args[1])) {
      add(node->args[0] - node->args[1]);
    } else {
      std::ranges::for_each(node->args, expose);
    }
  }
  std::ranges::for_each(roots, expose);
  return combinations;
}

std::optional<Design> design_of(const model::Model& model, Expr combinations, std::span<const Expr> unknowns,
                                const Point& values) {
  const auto form = graph::affine_form(with_gathers(combinations), unknowns, Design::most_entries);
  if (!form || form->coefficients->varies) return {};
  Design design(*form, exec::evaluate(form->coefficients)->copy(), total_size(unknowns));
  const auto holds_infinity = [](Expr x) { return x->op == graph::Op::constant && !x->range.is_finite(); };
  if (std::ranges::any_of(graph::topological_order({&combinations, 1}), holds_infinity)) {
    const Point levels = Terms(model.unknowns(), {&combinations, 1}).at(values);
    std::erase_if(design.rows, [&](Design::Row row) { return std::isinf(levels[row.number]); });
  }
  return design;
}

}  // namespace bmi::target
