#include "model/lowering/align.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"
#include "model/lowering/grouping.hpp"
#include "model/positions.hpp"

namespace bmi::model {
namespace {

/// The first of the axes of `onto` that the axes of `from` lie along.
std::optional<std::size_t> offset_in(const Axes& from, const Axes& onto) {
  if (from.size() > onto.size()) return {};
  const auto fits_at = [&](std::size_t offset) {
    return fits(from, Axes(onto.begin() + offset, onto.begin() + offset + from.size()));
  };
  const std::size_t last = onto.size() - from.size();
  if (from.empty() || from[0].is_plain()) return fits_at(last) ? std::optional(last) : std::nullopt;
  // A labelled axis goes to its like wherever that is, and only then to plain positions.
  for (const bool needs_like : {true, false}) {
    for (std::size_t offset = last + 1; offset-- > 0;) {
      if (fits_at(offset) && !(needs_like && onto[offset].is_plain())) return offset;
    }
  }
  return {};
}

/// `value` in a form that fits `axes`, if it has one.
std::optional<Value> adapt(const Scope& at, const Value& value, const Axes& axes, Span name) {
  if (offset_in(layout_of(value).axes, axes)) return value;
  if (value.is_one_row()) return drop_first_axis(value);
  std::optional<Value> by_level = per_level(at, value, axes, name);
  return by_level && offset_in(layout_of(*by_level).axes, axes) ? by_level : std::nullopt;
}

bool has_lookup(Expr x) {
  return std::ranges::any_of(graph::topological_order({&x, 1}),
                             [](Expr node) { return node->op == graph::Op::lookup; });
}

[[noreturn]] void fail_misfit(const Scope& at, const Axes& a, Span a_name, const Axes& b, Span b_name,
                              Span where) {
  std::string hint;
  for (const auto& [axes, name] : {std::pair(&a, a_name), std::pair(&b, b_name)}) {
    const Axes& other = axes == &a ? b : a;
    if (axes->empty() || (*axes)[0].kind != Axis::Kind::levels) continue;
    if (other.empty() || other[0].kind == Axis::Kind::levels ||
        (other[0].is_plain() && other[0].size <= (*axes)[0].size))
      continue;
    const std::string& column = (*axes)[0].levels->source();
    hint = format("look up one for each row, as in {}[{}]", name.text(), column);
    // The categories of an outcome are all needed in every row.
    if (at.context.first_observed.contains(column) && at.context.first_observed.at(column) >= at.statement)
      hint = format("for a product at every level in each row, write outer({}, {})",
                    (axes == &a ? b_name : a_name).text(), name.text());
  }
  const auto is_table = [](const Axes& axes) { return !axes.empty() && axes[0].kind == Axis::Kind::rows; };
  if (is_table(a) && is_table(b) && a[0].size != b[0].size) {
    hint = R"(a column that both tables have needs a name for each, as in data n, cell_age = column("age"))";
  }
  const auto is_columns = [](const Axes& axes) {
    return axes.size() == 1 && axes[0].kind == Axis::Kind::columns;
  };
  if ((is_columns(a) && is_table(b)) || (is_table(a) && is_columns(b))) {
    hint = format("to take each column with every row, loop over them, as in for k in cols({}) {{ … }}",
                  (is_columns(a) ? a : b)[0].levels->source());
  }
  if (hint.empty() && a.size() == 1 && b.size() == 1 && a[0].size == b[0].size) {
    hint = "equal length is not enough: match them by a label that both have";
  }
  fail(where,
       format("'{}' is {}, which does not line up with '{}', which is {}", a_name.text(), describe(a),
              b_name.text(), describe(b)),
       hint);
}

/// `[p, 1 - p]` is a list for each row only if the rows are a table's. Otherwise it is a matrix of two rows.
void refuse_list_of_vectors(const Value& value, Span name, const Axes& batch) {
  if (value.core != 1 || value.axes.size() != 2 || batch.size() != 1 || !value.axes[1].is_plain() ||
      value.axes[1].size != batch[0].size)
    return;
  fail(name,
       format("'{}' has {} lists of {} values, where {} lists are needed", name.text(), value.axes[0].size,
              batch[0].size, batch[0].size),
       "a list of vectors that are in no table is a matrix with one in each row; write transpose([…]) around "
       "the list");
}

}  // namespace

Value lists_by_row(const Scope& at, Value value) {
  if (value.axes.size() != 2 || !value.axes[0].is_plain()) return value;
  const auto is_about = [&](const Grouping& grouping) { return fits(grouping.levels, value.axes[1]); };
  if (value.axes[1].kind != Axis::Kind::rows && std::ranges::none_of(at.groupings, is_about)) return value;
  return {graph::transpose(value.expr), {value.axes[1], value.axes[0]}, value.per_pass};
}

Expr undefined_with(Expr result, Expr tested) {
  // A lookup, and not a NaN constant, so that the result keeps its range.
  const Expr place = graph::select(graph::equal(tested, tested), 0, -1);
  return result + graph::lookup(result->graph->constant({1}, {0}), place);
}

Layout layout_of(const Value& value) {
  return {Axes(value.axes.begin(), value.axes.end() - value.core), value.per_pass};
}

Layout common_layout(const Scope& at, std::span<const Value> values, std::span<const Span> names,
                     Span where) {
  // The others are fitted to the value with most axes; in a statement about levels, to one on levels.
  const auto weight = [&](const Value& value) {
    const std::size_t rank = value.axes.size() - value.core;
    const bool on_levels = rank > 0 && value.axes[0].kind == Axis::Kind::levels;
    return std::tuple(rank, !value.is_one_row(), on_levels && !at.groupings.empty());
  };
  const std::size_t widest = std::ranges::max_element(values, {}, weight) - values.begin();
  Layout layout{layout_of(values[widest]).axes, std::ranges::any_of(values, &Value::per_pass)};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Value> adapted = adapt(at, values[i], layout.axes, names[i]);
    if (!adapted) fail_misfit(at, layout_of(values[i]).axes, names[i], layout.axes, names[widest], where);
    const Axes own = layout_of(*adapted).axes;
    const std::size_t offset = *offset_in(own, layout.axes);
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      layout.axes[offset + axis] = richer(layout.axes[offset + axis], own[axis]);
    }
  }
  return layout;
}

Expr spread(const Scope& at, Value value, const Layout& layout, Span name, Span target) {
  std::optional<Value> adapted = adapt(at, value, layout.axes, name);
  if (!adapted) {
    refuse_list_of_vectors(value, name, layout.axes);
    fail_misfit(at, layout_of(value).axes, name, layout.axes, target, name);
  }
  value = std::move(*adapted);
  const Axes own = layout_of(value).axes;
  if (own.empty() && !value.per_pass) return value.expr;

  const std::size_t offset = *offset_in(own, layout.axes);
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    const Axis& onto = layout.axes[offset + axis];
    if (own[axis].is_plain()) at.context.row_order.note_positions_on(onto, name);
  }
  if (own.size() == layout.axes.size() && value.per_pass == layout.per_pass) return value.expr;

  Axes axes = layout.axes;
  axes.insert(axes.end(), value.axes.end() - value.core, value.axes.end());
  const Shape shape = at.shape(axes, layout.per_pass);
  check_size(shape, name);
  const std::size_t first = layout.per_pass ? 1 : 0;
  std::vector<std::size_t> strides(shape.size(), 0);
  std::size_t stride = 1;
  for (std::size_t axis = value.axes.size(); axis-- > 0; stride *= value.axes[axis].size) {
    strides[axis < own.size() ? first + offset + axis : shape.size() - value.axes.size() + axis] = stride;
  }
  if (value.per_pass) strides[0] = stride;
  return graph::gather(value.expr, strided_positions(shape, strides), shape);
}

Expr spread_fully(const Scope& at, const Value& value, const Layout& layout, Span name, Span target) {
  const Expr x = spread(at, value, layout, name, target);
  const Shape leading = at.shape(layout.axes, layout.per_pass);
  if (x->shape.size() == leading.size() + value.core) return x;
  check_size(static_cast<double>(size_of(leading)) * static_cast<double>(x->size), name);
  return graph::repeat_before(x, leading);
}

Value combine(const Scope& at, math::Fn fn, std::span<const Value> operands, std::span<const Span> names,
              Span where) {
  Layout layout = common_layout(at, operands, names, where);
  std::vector<Expr> args;
  for (std::size_t i = 0; i < operands.size(); ++i)
    args.push_back(spread(at, operands[i], layout, names[i], where));
  Value result{graph::apply(fn, args), std::move(layout.axes), layout.per_pass};
  if (at.context.an_index_may_miss && (fn == math::Fn::select || result.expr->range.is_condition())) {
    if (fn == math::Fn::select) args.resize(1);
    for (const Expr tested : args) {
      if (has_lookup(tested)) result.expr = undefined_with(result.expr, tested);
    }
  }
  result.is_total = result.axes.empty() && std::ranges::any_of(operands, &Value::is_total);
  const auto has_size = [](const Value& value) { return static_cast<bool>(value.as_size); };
  if (result.expr->shape.empty() && !result.expr->varies && std::ranges::any_of(operands, has_size)) {
    std::vector<Value> sizes;
    for (const Value& operand : operands) sizes.push_back(operand.for_size());
    result.as_size = combine(at, fn, sizes, names, where).expr;
  }
  return result;
}

}  // namespace bmi::model
