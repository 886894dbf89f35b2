#include "graph/rewrite.hpp"

#include <algorithm>

#include "base/distinct.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {
namespace {

/// Groups that cross are joined only if that leaves this many rows in each cell, since it adds a gather.
constexpr std::size_t rows_per_cell = 4;

bool read_alike(Expr a, Expr b) {
  return a->args[0]->size == b->args[0]->size &&
         (a->positions == b->positions || *a->positions == *b->positions);
}

/// `x` on the array that `source` gives for each operand that is no scalar, and then gathered.
Expr gathered_after(Expr x, const SharedPositions& positions, auto source) {
  std::vector<Expr> args = x->args;
  for (Expr& arg : args) arg = is_scalar(arg) ? arg : source(arg);
  return gather_shared(graph::apply(x->fn, args), positions, x->shape);
}

Expr under_shared_gather(Expr x) {
  // A select stays, since it may be a guard that a sum will set apart.
  if (x->size < many_rows || x->op != Op::elementwise || x->fn == math::Fn::select) return {};
  std::vector<Expr> arrays = x->args;
  std::erase_if(arrays, is_scalar);
  if (!std::ranges::all_of(arrays, is_by_groups)) return {};
  if (std::ranges::all_of(arrays, [&](Expr array) { return read_alike(array, arrays[0]); }))
    return gathered_after(x, arrays[0]->positions, [](Expr array) { return flatten(array->args[0]); });

  Distinct cells = one_class(x->size);
  for (const Expr array : arrays) cells = refined(cells, *array->positions);
  if (cells.firsts.size() * rows_per_cell > x->size) return {};
  return gathered_after(x, share(std::move(cells.class_of)),
                        [&](Expr array) { return gather(array, cells.firsts, {cells.firsts.size()}); });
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
