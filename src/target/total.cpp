#include "target/total.hpp"

#include "graph/ops.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using math::Fn;

/// Deeper than any density's formula; it bounds the work on a `factor` whose terms share nodes.
constexpr int max_depth = 12;

/// A sum over some number of elements, as sum(elements) + outside. Either may be empty.
struct Split {
  Expr elements;
  Expr outside;
};

Expr plus(Expr a, Expr b) { return a && b ? a + b : (a ? a : b); }
Expr minus(Expr a, Expr b) { return !b ? a : (a ? a - b : -b); }

Split operator+(const Split& a, const Split& b) {
  return {plus(a.elements, b.elements), plus(a.outside, b.outside)};
}
Split operator-(const Split& a, const Split& b) {
  return {minus(a.elements, b.elements), minus(a.outside, b.outside)};
}

Split scaled(const Split& x, Fn fn, Expr by) {
  const auto scale = [&](Expr part) { return part ? graph::apply(fn, {part, by}) : part; };
  return {scale(x.elements), scale(x.outside)};
}

bool is_scalar(Expr x) { return x->shape.empty(); }
bool is(Expr x, Fn fn) { return x->op == graph::Op::elementwise && x->fn == fn; }

Split split(Expr x, double count, int depth) {
  if (is_scalar(x)) return {.outside = count * x};
  if (x->op == graph::Op::broadcast) return {.outside = count * x->args[0]};
  if (!x->varies) return {.outside = sum(x)};
  if (depth == max_depth) return {.elements = x};

  const auto operand = [&](std::size_t which) { return split(x->args[which], count, depth + 1); };
  if (is(x, Fn::add)) return operand(0) + operand(1);
  if (is(x, Fn::subtract)) return operand(0) - operand(1);
  if (is(x, Fn::negate)) return Split{} - operand(0);
  if (is(x, Fn::multiply) && is_scalar(x->args[0])) return scaled(operand(1), x->fn, x->args[0]);
  if ((is(x, Fn::multiply) || is(x, Fn::divide)) && is_scalar(x->args[1])) {
    return scaled(operand(0), x->fn, x->args[1]);
  }
  if (is(x, Fn::select) && graph::uniform_value(x->args[2]) == -graph::infinity) {
    // A guard becomes an addend of its own, so that it masks neither the terms nor their adjoints.
    return operand(1) + split(select(x->args[0], 0.0, -graph::infinity), count, max_depth);
  }
  return {.elements = x};
}

}  // namespace

Expr total(Expr terms) {
  while (terms->op == graph::Op::reshape) terms = terms->args[0];
  if (terms->size == 0) return terms->graph->constant(0);
  const Split parts = split(terms, static_cast<double>(terms->size), 0);
  return plus(parts.elements ? sum(parts.elements) : Expr(), parts.outside);
}

}  // namespace bmi::target
