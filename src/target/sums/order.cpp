#include "target/sums/order.hpp"

#include <algorithm>
#include <utility>

#include "base/distinct.hpp"
#include "exec/runs.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"
#include "target/sums/strands.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::index;

constexpr std::size_t fewest_rows = 256;

/// The gathers that give each row of `term` the parameter of a large group, with the fewest groups first.
std::vector<Expr> groupings_of(Expr term) {
  std::vector<Expr> gathers = graph::topological_order({&term, 1});
  std::erase_if(gathers, [&](Expr x) {
    return x->op != graph::Op::gather || !x->varies || x->size != term->size ||
           x->args[0]->size * exec::long_run > x->size;
  });
  std::ranges::stable_sort(gathers, {}, [](Expr x) { return x->args[0]->size; });
  return gathers;
}

/// Sorted by the first grouping, and within that by each later one that leaves the runs long.
Positions rows_in_order(std::span<const Expr> groupings) {
  const std::size_t rows = groupings.front()->size;
  Distinct cells = one_class(rows);
  for (const Expr grouping : groupings) {
    Distinct finer = refined(cells, *grouping->positions);
    if (finer.firsts.size() * exec::long_run <= rows) cells = std::move(finer);
  }
  Positions ranked = cells.firsts;
  std::ranges::stable_sort(ranked, {},
                           [&](std::int32_t row) { return (*groupings.front()->positions)[index(row)]; });

  Positions next(ranked.size());
  for (const std::int32_t cell : cells.class_of) ++next[index(cell)];
  for (std::int32_t start = 0; const std::int32_t row : ranked)
    start += std::exchange(next[index(cells.class_of[index(row)])], start);
  Positions order(rows);
  for (std::size_t row = 0; row < rows; ++row)
    order[index(next[index(cells.class_of[row])]++)] = graph::position(row);
  return order;
}

}  // namespace

Expr sorted_by_group(Expr term) {
  if (term->size < fewest_rows) return term;
  const std::vector<Expr> groupings = groupings_of(term);
  const auto has_runs = [](Expr x) { return exec::pattern_of(*x->positions) != exec::Pattern::none; };
  if (groupings.empty() || std::ranges::any_of(groupings, has_runs)) return term;
  const Strand sorted = Strands().of(term, graph::share(rows_in_order(groupings)));
  return sorted.is_copied ? term : broadcast(sorted.values, {term->size});
}

}  // namespace bmi::target
