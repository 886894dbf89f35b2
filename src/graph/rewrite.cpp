#include "graph/rewrite.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {
namespace {

bool read_alike(Expr a, Expr b) {
  return a->args[0]->size == b->args[0]->size &&
         (a->positions == b->positions || *a->positions == *b->positions);
}

Expr under_shared_gather(Expr x) {
  // A select stays, since it may be a guard that a sum will set apart.
  if (x->size < many_rows || x->op != Op::elementwise || x->fn == math::Fn::select) return {};
  const Expr first = unshaped(*std::ranges::find_if_not(x->args, is_scalar));
  const auto is_shared = [&](Expr arg) {
    return is_scalar(arg) || (is_by_groups(arg) && is_by_groups(first) && read_alike(arg, first));
  };
  if (!std::ranges::all_of(x->args, is_shared)) return {};
  std::vector<Expr> sources;
  for (const Expr arg : x->args) sources.push_back(is_scalar(arg) ? arg : flatten(arg->args[0]));
  return gather_shared(graph::apply(x->fn, sources), first->positions, x->shape);
}

}  // namespace

std::vector<Expr> rewrite(std::span<const Expr> roots, const std::function<Expr(Expr)>& rule) {
  Substitution rewritten;
  const auto all_rewritten = [&](std::span<const Expr> nodes) {
    std::vector<Expr> all(nodes.size());
    std::ranges::transform(nodes, all.begin(), std::ref(rewritten));
    return all;
  };
  for (const Expr x : topological_order(roots)) {
    if (!x->varies || x->size < 2) continue;
    const std::vector<Expr> args = all_rewritten(x->args);
    const Expr rebuilt = args == x->args ? x : rebuild(x, args);
    const Expr better = rule(rebuilt);
    if (better || rebuilt != x) rewritten.replace(x, better ? better : rebuilt);
  }
  return all_rewritten(roots);
}

bool is_by_groups(Expr x) { return x->op == Op::gather && 2 * x->args[0]->size <= x->size; }

std::vector<Expr> with_gathers_last(std::span<const Expr> roots) {
  return rewrite(roots, under_shared_gather);
}

}  // namespace bmi::graph
