#include "model/lowering/expressions.hpp"

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "model/lowering/align.hpp"
#include "model/lowering/builtin.hpp"
#include "model/lowering/calls.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/indexing.hpp"
#include "model/lowering/iteration.hpp"
#include "model/lowering/names.hpp"
#include "model/lowering/ranked.hpp"
#include "model/positions.hpp"

namespace bmi::model {
namespace {

using math::Fn;
using syntax::Operator;

struct Operand {
  Value value;
  Span where;
};

Span covering(Span first, Span last) { return {first.source, first.begin, last.end}; }

Value binary(const Scope& at, Operator op, Operand a, Operand b) {
  const Span where = covering(a.where, b.where);
  const bool is_equality = op == Operator::equal || op == Operator::not_equal;
  if (is_equality && compare_as_labels(a.value, b.value)) {
    std::tie(a.value, b.value) = comparable_labels(at, a.value, b.value, where);
  }
  const bool is_order = op == Operator::less || op == Operator::less_equal || op == Operator::greater ||
                        op == Operator::greater_equal;
  if (is_order && (is_ranked(a.value) || is_ranked(b.value))) compare_by_rank(at, a.value, b.value, where);
  a.value = numeric(at, a.value, a.where);
  b.value = numeric(at, b.value, b.where);
  const auto arithmetic = [&](Fn fn) {
    return combine(at, fn, std::array{a.value, b.value}, std::array{a.where, b.where}, where);
  };
  const auto condition = [&](Fn fn) {
    Value result = arithmetic(fn);
    result.is_condition = true;
    return result;
  };
  if (op == Operator::greater || op == Operator::greater_equal) std::swap(a, b);
  switch (op) {
    case Operator::logical_or: return condition(Fn::logical_or);
    case Operator::logical_and: return condition(Fn::logical_and);
    case Operator::less:
    case Operator::greater: return condition(Fn::less);
    case Operator::less_equal:
    case Operator::greater_equal: return condition(Fn::less_equal);
    case Operator::equal: return condition(Fn::equal);
    case Operator::not_equal: return condition(Fn::not_equal);
    case Operator::add: return arithmetic(Fn::add);
    case Operator::subtract: return arithmetic(Fn::subtract);
    case Operator::multiply: return arithmetic(Fn::multiply);
    case Operator::divide: return arithmetic(Fn::divide);
    case Operator::power: return arithmetic(Fn::pow);
    case Operator::matmul: return matrix_product(at, a.value, b.value, where);
    case Operator::logical_not:
    case Operator::negate: break;
  }
  fail_internal("a unary operator has two operands");
}

struct Lowerer {
  const Scope& at;
  Span where;

  Operand operand(const syntax::Expr& expr) const { return {lower(at, expr), expr.span}; }

  Value operator()(const syntax::Number& number) const { return {at.graph().constant(number.value)}; }

  Value operator()(const syntax::Text& text) const {
    return {.expr = at.graph().constant(0), .levels = Levels::of_text(text.value)};
  }

  Value operator()(const syntax::Name& name) const { return look_up(at, name.text, where); }

  Value operator()(const syntax::Unary& unary) const {
    Value value = lower_numeric(at, *unary.operand);
    value.is_condition = unary.op == Operator::logical_not;
    for (Expr* x : {&value.expr, &value.as_size}) {
      if (*x) *x = value.is_condition ? graph::logical_not(*x) : -*x;
    }
    return value;
  }

  Value operator()(const syntax::Chain& chain) const {
    Operand result = operand(chain.operands[0]);
    for (std::size_t i = 0; i < chain.ops.size(); ++i) {
      const Operand next = operand(chain.operands[i + 1]);
      result = {binary(at, chain.ops[i], result, next), covering(result.where, next.where)};
    }
    return result.value;
  }

  Value operator()(const syntax::Comparison& comparison) const {
    Operand left = operand(comparison.operands[0]);
    Operand all;
    for (std::size_t i = 0; i < comparison.ops.size(); ++i) {
      const Operand right = operand(comparison.operands[i + 1]);
      const Operand link{binary(at, comparison.ops[i], left, right), covering(left.where, right.where)};
      all = i == 0 ? link
                   : Operand{binary(at, Operator::logical_and, all, link), covering(all.where, link.where)};
      left = right;
    }
    return all.value;
  }

  Value operator()(const syntax::Range& range) const { return lower_range(at, range, where); }
  Value operator()(const syntax::Call& call) const { return lower_call(at, call, where); }
  Value operator()(const syntax::Index& index) const { return lower_index(at, index, where); }
  Value operator()(const syntax::WholeAxis&) const { fail_internal("':' is only ever an index"); }

  Value operator()(const syntax::Comprehension& comprehension) const {
    return lower_comprehension(at, *comprehension.item, comprehension.iterators);
  }

  Value operator()(const syntax::List& list) const {
    if (list.items.empty()) return {at.graph().constant({0}, {}), {Axis::of_positions(0)}};
    std::vector<Value> items;
    std::vector<Span> names;
    for (const syntax::Expr& item : list.items) {
      items.push_back(lower(at, item));
      names.push_back(item.span);
    }
    make_alike(at, items, where);
    const Layout layout = common_layout(at, items, names, where);
    Value result{.axes = layout.axes, .per_pass = layout.per_pass, .levels = items[0].levels};
    const std::size_t width = result.size();
    result.axes.insert(result.axes.begin(), Axis::of_positions(items.size()));
    check_size(at.shape(result.axes, result.per_pass), where);

    std::vector<Expr> parts;
    for (std::size_t i = 0; i < items.size(); ++i)
      parts.push_back(spread_fully(at, items[i], layout, names[i], where));
    const std::size_t passes = layout.per_pass ? at.passes() : 1;
    result.expr = graph::gather(graph::concat(parts),
                                strided_positions({passes, items.size(), width}, {width, passes * width, 1}),
                                at.shape(result.axes, result.per_pass));
    result.is_condition = std::ranges::all_of(items, &Value::is_condition);
    return result;
  }
};

}  // namespace

Value lower(const Scope& at, const syntax::Expr& expr) {
  return std::visit(Lowerer{at, expr.span}, expr.node);
}

Value lower_numeric(const Scope& at, const syntax::Expr& expr) {
  return numeric(at, lower(at, expr), expr.span);
}

}  // namespace bmi::model
