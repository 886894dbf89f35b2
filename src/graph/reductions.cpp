#include <algorithm>

#include "graph/build.hpp"
#include "graph/scan.hpp"

namespace bmi::graph {
namespace {

using math::Fn;

/// Which operand of `x` is its only array, if the sum of `x` follows from the sum of that one.
std::optional<std::size_t> summed_operand(Expr x) {
  if (x->op != Op::elementwise || std::ranges::count_if(x->args, is_scalar) != std::ssize(x->args) - 1) {
    return std::nullopt;
  }
  const auto which = static_cast<std::size_t>(std::ranges::find_if_not(x->args, is_scalar) - x->args.begin());
  const bool linear = x->fn == Fn::multiply || x->fn == Fn::chain || x->fn == Fn::negate ||
                      (x->fn == Fn::divide && which == 0) || (x->fn == Fn::select && which != 0);
  return linear ? std::optional(which) : std::nullopt;
}

/// `count` elements from each row of `x`, from column `first` on.
Expr columns(Expr x, std::size_t first, std::size_t count) {
  const std::size_t length = x->shape.back();
  const Shape shape = joined(without_last(x->shape), {count});
  return gather(
      x, tabulate(size_of(shape), [&](std::size_t i) { return i / count * length + first + i % count; }),
      shape);
}

/// What to subtract from each row so that its exponentials do not overflow. It is finite, even for a row of
/// infinities, and cancels, so it needs no derivative.
Expr row_shift(Expr x) {
  constexpr double largest = std::numeric_limits<double>::max();
  return frozen(min(max(max_last(x), -largest), largest));
}

Expr along_rows(Expr per_row, Expr x) { return repeat_after(per_row, {x->shape.back()}); }

}  // namespace

Expr sum(Expr x) { return sum_last(flatten(x)); }

Expr sum_last(Expr x) {
  Graph& graph = *x->graph;
  const Shape shape = without_last(x->shape);
  const std::size_t length = x->shape.back();
  if (x->size == 0) return filled(graph, 0, shape);
  if (length == 1) return reshape(x, shape);

  // Scalar factors and conditions move outside the sum. Terms never do: a sum of differences would cancel.
  std::vector<std::pair<Expr, std::size_t>> outside;
  Expr terms = unshaped(x);
  while (const std::optional<std::size_t> which = summed_operand(terms)) {
    outside.emplace_back(terms, *which);
    terms = unshaped(terms->args[*which]);
  }

  const auto count = static_cast<double>(length);
  Expr total = terms->op == Op::broadcast ? broadcast(count * terms->args[0], shape)
                                          : graph.intern({.op = Op::sum_last,
                                                          .shape = shape,
                                                          .range = range_of_sum(terms->range, length, length),
                                                          .args = {reshape(terms, x->shape)}});
  for (; !outside.empty(); outside.pop_back()) {
    const auto [node, which] = outside.back();
    std::vector<Expr> args = node->args;
    if (node->fn == Fn::select) args[3 - which] = count * args[3 - which];
    args[which] = total;
    total = graph::apply(node->fn, args);
  }
  return total;
}

Expr max_last(Expr x) {
  const Shape shape = without_last(x->shape);
  if (x->size == 0) return filled(*x->graph, -infinity, shape);
  if (x->shape.back() == 1) return reshape(x, shape);
  if (x->op == Op::broadcast) return broadcast(x->args[0], shape);
  return x->graph->intern({.op = Op::max_last, .shape = shape, .range = x->range, .args = {x}});
}

// Halves are multiplied together, so that no derivative divides by an element, which may be 0.
Expr prod_last(Expr x) {
  const Shape shape = without_last(x->shape);
  Expr product = filled(*x->graph, 1, shape);
  while (x->size > 0) {
    const std::size_t length = x->shape.back();
    const std::size_t half = length / 2;
    if (length % 2 == 1) product = product * reshape(columns(x, length - 1, 1), shape);
    const Expr left = columns(x, 0, half);
    x = left * columns(x, half, half);
  }
  return product;
}

Expr log_sum_exp_last(Expr x) {
  const Expr shift = row_shift(x);
  return shift + log(sum_last(exp(x - along_rows(shift, x))));
}

Expr softmax_last(Expr x) {
  const Expr shifted = x - along_rows(row_shift(x), x);
  return exp(shifted - along_rows(log(sum_last(exp(shifted))), x));
}

Expr cumsum_last(Expr x) {
  const std::size_t count = x->size == 0 ? 0 : x->size - size_of(without_last(x->shape));
  const auto later = [&](std::size_t k) { return k + 1 + k / (x->shape.back() - 1); };
  return linear_scan(x, filled(*x->graph, 1, {count}), tabulate(count, later),
                     tabulate(count, [&](std::size_t k) { return later(k) - 1; }));
}

}  // namespace bmi::graph
