#include "target/total.hpp"

#include "dist/repeats.hpp"
#include "graph/build.hpp"
#include "graph/ops.hpp"
#include "graph/rewrite.hpp"
#include "target/sums/branches.hpp"
#include "target/sums/columns.hpp"
#include "target/sums/groups.hpp"
#include "target/sums/order.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using math::Fn;

/// Deeper than any density's formula; it bounds the work on a `factor` whose terms share nodes.
constexpr int max_depth = 12;

constexpr std::size_t many_logs = 64;

/// A sum over some elements, as sum(elements) + outside. Any part may be empty.
struct Split {
  Expr elements;
  Expr outside;
  Expr failures;  ///< How many guards fail.
};

Expr plus(Expr a, Expr b) { return a && b ? a + b : (a ? a : b); }
Expr minus(Expr a, Expr b) { return !b ? a : (a ? a - b : -b); }

Split combined(const Split& a, Expr (*combine)(Expr, Expr), const Split& b) {
  return {combine(a.elements, b.elements), combine(a.outside, b.outside), plus(a.failures, b.failures)};
}

Split scaled(const Split& x, Fn fn, Expr by) {
  const auto scale = [&](Expr part) { return part ? graph::apply(fn, {part, by}) : part; };
  return {scale(x.elements), scale(x.outside), x.failures};
}

Split summed(const Split& x) {
  return {.outside = plus(x.elements ? sum(x.elements) : Expr(), x.outside), .failures = x.failures};
}

/// The sum of `x` by distinct values, where known weights, such as those of merged rows, may multiply it.
Expr sum_with_repeats(Expr x) {
  if (!is_call(x, Fn::multiply)) return dist::sum_by_distinct_values(x);
  const std::size_t known = x->args[0]->varies ? 1 : 0;
  return x->args[known]->varies ? Expr() : dist::sum_by_distinct_values(x->args[1 - known], x->args[known]);
}

/// `x` has `count` elements, or is a scalar that stands for so many.
Split split(Expr x, double count, int depth) {
  const auto operand = [&](std::size_t which) { return split(x->args[which], count, depth + 1); };
  if (x->op == graph::Op::broadcast) return operand(0);
  if (is_call(x, Fn::select) && graph::uniform_value(x->args[2]) == -graph::infinity && depth < max_depth) {
    const Expr fails = logical_not(x->args[0]);
    const Expr grouped = sum_by_groups(fails);
    return combined(operand(1), plus, {.failures = grouped ? grouped : sum(fails)});
  }
  if (is_scalar(x)) return {.outside = count * x};
  if (!x->varies) return {.outside = sum(x)};
  if (depth >= max_depth) return {.elements = x};
  if (const Expr whole = sum_by_groups(x)) return {.outside = whole};

  if (is_call(x, Fn::add)) return combined(operand(0), plus, operand(1));
  if (is_call(x, Fn::subtract)) return combined(operand(0), minus, operand(1));
  if (is_call(x, Fn::negate)) return combined({}, minus, operand(0));
  if (is_call(x, Fn::multiply) && is_scalar(x->args[0])) return scaled(operand(1), x->fn, x->args[0]);
  if ((is_call(x, Fn::multiply) || is_call(x, Fn::divide)) && is_scalar(x->args[1])) {
    return scaled(operand(0), x->fn, x->args[1]);
  }
  // Logs that are summed by themselves are found as the logs of products.
  if (x->size >= many_logs && (is_call(x, Fn::log) || is_call(x, Fn::log1p) || is_call(x, Fn::softplus)))
    return {.outside = sum(x)};
  if (const Expr whole = sum_with_repeats(x)) return {.outside = whole};
  Split parts;
  // A recurrence, after its first values.
  if (x->op == graph::Op::concat && x->args.size() * many_logs <= x->size && x->args.size() <= 3) {
    for (const Expr part : x->args)
      parts =
          combined(parts, plus, summed(split(unshaped(part), static_cast<double>(part->size), depth + 1)));
  }
  for (const auto& [terms, rows] : branches_of(x))
    parts = combined(parts, plus, summed(split(terms, static_cast<double>(rows), depth + 1)));
  return parts.outside ? parts : Split{.elements = x};
}

}  // namespace

Total total(graph::Graph& graph, std::span<const Expr> terms) {
  Expr smooth = graph.constant(0);
  Expr failures;
  for (Expr term : graph::with_gathers_last(by_columns(terms))) {
    while (term->op == graph::Op::reshape) term = term->args[0];
    if (term->size == 0) continue;
    const Split parts = summed(split(sorted_by_group(term), static_cast<double>(term->size), 0));
    smooth = plus(smooth, parts.outside);
    failures = plus(failures, parts.failures);
  }
  return {smooth, failures ? select(failures, -graph::infinity, smooth) : smooth};
}

}  // namespace bmi::target
