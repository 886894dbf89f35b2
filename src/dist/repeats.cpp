#include "dist/repeats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "exec/program.hpp"
#include "graph/build.hpp"

namespace bmi::dist {
namespace {

using graph::Expr;
using math::Fn;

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

bool is_costly(Expr x) {
  constexpr std::size_t many_rows = 16;
  return x->op == graph::Op::elementwise && x->varies && x->size >= many_rows &&
         (x->fn >= Fn::exp || x->fn == Fn::pow);
}

Expr sum_by_distinct_values(Expr x, Expr weights) {
  if (is_call(x, Fn::subtract) && is_costly(x->args[0]) && !x->args[1]->varies &&
      x->args[1]->shape == x->shape) {
    const Expr rest = sum_by_distinct_values(x->args[0], weights);
    return rest ? rest - sum(weights ? weights * x->args[1] : x->args[1]) : rest;
  }
  if (!is_costly(x)) return {};
  std::vector<Expr> args = x->args;
  const auto column = std::ranges::find_if_not(args, graph::is_scalar);
  if ((*column)->varies || !std::all_of(column + 1, args.end(), graph::is_scalar)) return {};

  const bool is_rise = x->fn == Fn::log_rising && is_scalar(args[0]);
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
  if (2 * distinct.size() > x->size) return {};
  const Shape shape{distinct.size()};
  *column = x->graph->constant(shape, std::move(distinct));
  return sum(x->graph->constant(shape, std::move(counts)) * graph::apply(x->fn, args));
}

}  // namespace bmi::dist
