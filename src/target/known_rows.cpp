#include "target/known_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

/// Fewer rows do not repay a pass of their own.
constexpr std::size_t many_rows = 16;

bool is_costly(Expr x) {
  return x->op == Op::elementwise && x->varies && !is_scalar(x) && (x->fn >= Fn::exp || x->fn == Fn::pow);
}

std::vector<Expr> costly_parts(Expr x) {
  std::vector<Expr> parts = graph::topological_order({&x, 1});
  std::erase_if(parts, [&](Expr part) { return !is_costly(part) || part->size != x->size; });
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

/// Σ log_rising(x, k) over counts k is Σ log(x + j) times the number of counts above j. Empty unless they are
/// counts, and so close together that this is less work.
Expr sum_of_rises(Expr x, std::span<const double> steps, std::span<const double> repeats) {
  constexpr double logs_per_rise = 5;
  const double limit = logs_per_rise * static_cast<double>(steps.size());
  if (!std::ranges::all_of(steps, [&](double k) { return k >= 0 && k <= limit && k == std::floor(k); }))
    return {};
  std::vector<double> above(static_cast<std::size_t>(std::ranges::max(steps)));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] > 0) above[static_cast<std::size_t>(steps[i]) - 1] += repeats[i];
  }
  std::partial_sum(above.rbegin(), above.rend(), above.rbegin());
  std::vector<double> offsets(above.size());
  std::iota(offsets.begin(), offsets.end(), 0.0);
  const Shape shape{above.size()};
  return sum(x->graph->constant(shape, std::move(above)) *
             log(x + x->graph->constant(shape, std::move(offsets))));
}

}  // namespace

std::vector<Branch> branches_of(Expr x) {
  if (!is_call(x, Fn::select) || x->args[0]->varies || x->args[0]->size < many_rows) return {};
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

Expr sum_by_distinct_values(Expr x, Expr weights) {
  if (!is_costly(x) || x->size < many_rows) return {};
  std::vector<Expr> args = x->args;
  const auto column = std::ranges::find_if_not(args, graph::is_scalar);
  if ((*column)->varies || !std::all_of(column + 1, args.end(), graph::is_scalar)) return {};

  const bool is_rise = x->fn == Fn::log_rising && is_scalar(args[0]) && (*column)->range.whole;
  std::unordered_map<std::uint64_t, std::size_t> places;
  std::vector<double> distinct;
  std::vector<double> counts;
  const Values values = exec::evaluate(*column);
  const Values repeats = weights ? exec::evaluate(weights) : nullptr;
  for (std::size_t i = 0; i < x->size; ++i) {
    const double value = (*values)[i];
    const auto [place, is_new] = places.try_emplace(std::bit_cast<std::uint64_t>(value), distinct.size());
    if (is_new) {
      if (!is_rise && 2 * distinct.size() >= x->size) return {};
      distinct.push_back(value);
      counts.push_back(0);
    }
    counts[place->second] += repeats ? (*repeats)[i] : 1;
  }
  if (const Expr logs = is_rise ? sum_of_rises(args[0], distinct, counts) : Expr()) return logs;
  const Shape shape{distinct.size()};
  *column = x->graph->constant(shape, std::move(distinct));
  return sum(x->graph->constant(shape, std::move(counts)) * graph::apply(x->fn, args));
}

}  // namespace bmi::target
