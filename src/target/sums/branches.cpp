#include "target/sums/branches.hpp"

#include <algorithm>
#include <array>

#include "dist/repeats.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

std::vector<Expr> costly_parts(Expr x) {
  std::vector<Expr> parts = graph::topological_order({&x, 1});
  std::erase_if(parts, [&](Expr part) { return !dist::is_costly(part) || part->size != x->size; });
  return parts;
}

/// `restrict_to` would copy rows of a design matrix. The product of a large one is left whole.
Expr on_rows(Expr x, const Positions& rows) {
  constexpr std::size_t largest_copied = 1U << 20U;
  if (is_scalar(x) || rows.size() == x->size) return x;
  graph::Substitution hidden;
  graph::Substitution shown;
  for (const Expr node : graph::topological_order({&x, 1})) {
    if (node->op != Op::matmul || node->size != x->size || node->args[0]->size <= largest_copied) continue;
    const Expr stand_in = x->graph->input(node->shape, node->range);
    hidden.replace(node, stand_in);
    shown.replace(stand_in, node);
  }
  return shown(restrict_to(hidden(x), rows, {rows.size()}));
}

}  // namespace

std::vector<Branch> branches_of(Expr x) {
  if (!is_call(x, Fn::select) || x->args[0]->varies || is_scalar(x->args[0])) return {};
  const Values condition = exec::evaluate(x->args[0]);
  std::array<Positions, 2> rows;
  for (std::size_t i = 0; i < x->size; ++i) rows[(*condition)[i] != 0 ? 0 : 1].push_back(graph::position(i));
  if (!rows[0].empty() && !rows[1].empty() && costly_parts(x->args[1]) == costly_parts(x->args[2])) return {};

  std::vector<Branch> branches;
  for (const std::size_t side : {0, 1}) {
    if (!rows[side].empty()) branches.push_back({on_rows(x->args[1 + side], rows[side]), rows[side].size()});
  }
  return branches;
}

}  // namespace bmi::target
