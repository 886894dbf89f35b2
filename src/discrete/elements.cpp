#include "discrete/elements.hpp"

#include <algorithm>
#include <cmath>

#include "exec/program.hpp"
#include "graph/build.hpp"

namespace bmi::discrete {

using graph::Op;
using graph::position;

Batched settled(Batched x) {
  if (x.values->varies) return x;
  const Values numbers = exec::evaluate(x.values);
  std::vector<double> used;
  Positions renamed(numbers->size(), -1);
  for (std::int32_t& at : x.at) {
    if (renamed[at] < 0) {
      renamed[at] = position(used.size());
      used.push_back((*numbers)[at]);
    }
    at = renamed[at];
  }
  const Distinct distinct = distinct_numbers(used);
  std::vector<double> kept;
  for (const std::int32_t first : distinct.firsts) kept.push_back(used[first]);
  for (std::int32_t& at : x.at) at = distinct.class_of[at];
  x.values = x.values->graph->constant({distinct.firsts.size()}, std::move(kept));
  return x;
}

Batched unchanging(Expr x) {
  const Expr moved = unshaped(x);
  const bool repeats = x->varies && (moved->op == Op::gather || moved->op == Op::broadcast);
  Batched result{flatten(repeats ? moved->args[0] : x), Positions(x->size)};
  if (repeats && moved->op == Op::gather) result.at = *moved->positions;
  for (std::size_t i = 0; !repeats && i < x->size; ++i) result.at[i] = position(i);
  return settled(std::move(result));
}

Positions kinds_of_rows(const Argument& table, std::size_t size, const SharedNumbers& starts,
                        const graph::Range& reach) {
  const double lowest = std::floor(reach.lower);
  const double width = std::floor(reach.upper) - lowest + 1;
  const bool are_rows = width * static_cast<double>(starts.size()) <= 2 * static_cast<double>(size) &&
                        std::ranges::all_of(starts, [](double start) { return start == std::floor(start); });
  if (!are_rows) return graph::tabulate(starts.size(), [](std::size_t i) { return i; });
  Positions kinds;
  for (const double start : starts) {
    for (std::size_t i = 0; static_cast<double>(i) < width; ++i) {
      const double place = start + lowest + static_cast<double>(i);
      const bool is_inside = place >= 0 && place < static_cast<double>(size);
      kinds.push_back(is_inside ? table.kind(static_cast<std::size_t>(place)) : -1);
    }
  }
  return distinct_rows(kinds, starts.size()).class_of;
}

}  // namespace bmi::discrete
