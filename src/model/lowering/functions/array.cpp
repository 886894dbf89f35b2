#include <algorithm>

#include "base/diagnostic.hpp"
#include "dist/batch.hpp"
#include "graph/ops.hpp"
#include "model/lowering/align.hpp"
#include "model/lowering/builtin.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/counting.hpp"
#include "model/lowering/fitted.hpp"
#include "model/lowering/passes.hpp"

namespace bmi::model {
namespace {

/// The elements of an axis as a value: its labels, or else its positions.
Value listing(const Arguments& arguments, const Axis& axis) {
  return {.expr = dist::sequence(arguments.at.graph(), axis.levels ? 0 : 1, axis.size),
          .axes = {axis},
          .levels = axis.levels,
          .is_axis = true,
          .counter = axis.levels ? std::nullopt : std::optional<std::size_t>(arguments.where.begin)};
}

const Axis& axis_of(const Arguments& arguments, std::size_t which, std::string_view what) {
  const Value& value = arguments.values[0];
  require_array(value, arguments.spans[0]);
  if (value.axes.size() <= which)
    fail(arguments.spans[0],
         format("{} needs {}, and this is {}", arguments.function, what, describe(value.axes)));
  return value.axes[which];
}

Value rows(const Arguments& arguments) { return listing(arguments, axis_of(arguments, 0, "an array")); }
Value cols(const Arguments& arguments) { return listing(arguments, axis_of(arguments, 1, "a matrix")); }

Value levels(const Arguments& arguments) {
  if (std::ranges::any_of(arguments.values, &Value::per_pass)) {
    if (!arguments.at.context.loop)
      fail(arguments.where, "levels(…) cannot differ between the items of a comprehension");
    throw NeedsEarlierPasses{};
  }
  return listing(arguments, Axis::of_labels(levels_in(arguments.at, arguments.values, arguments.where)));
}

Value length(const Arguments& arguments) {
  require_array(arguments.values[0], arguments.spans[0]);
  const Value& value = arguments.values[0];
  const Expr size =
      arguments.at.graph().constant(value.axes.empty() ? 1 : static_cast<double>(value.axes[0].size));
  Fitted* fitted = arguments.at.context.fitted;
  const Expr number = fitted ? fitted->length(arguments, value, size) : size;
  return {.expr = number, .as_size = number == size ? Expr() : size, .is_length = true};
}

/// An argument that gives an axis: a length, or a range, `levels(…)`, `cols(…)` or `rows(…)`.
Axis sized_axis(const Arguments& arguments, std::size_t which) {
  if (arguments.values[which].is_axis) return arguments.values[which].axes[0];
  const Span where = arguments.spans[which];
  std::vector<std::uint64_t> lengths;
  const Values written = known_whole(
      arguments.at, scalar(arguments.numeric(which), where, "a length").for_size().expr, where, "a length");
  for (const double length : *written) {
    if (length < 0) fail(where, format("a length cannot be negative, and this is {}", length));
    check_size(length, where);
    lengths.push_back(static_cast<std::uint64_t>(length));
  }
  return Axis::of_positions(common_length(arguments.at, lengths, where));
}

template <int fill>
Value filled(const Arguments& arguments) {
  Axes axes;
  for (std::size_t i = 0; i < arguments.values.size(); ++i) axes.push_back(sized_axis(arguments, i));
  check_size(shape_of(axes), arguments.where);
  return {graph::broadcast(arguments.at.graph().constant(fill), shape_of(axes)), axes};
}

Value identity(const Arguments& arguments) {
  const Axis axis = sized_axis(arguments, 0);
  check_size({axis.size, axis.size}, arguments.where);
  return {graph::diagonal_matrix(graph::broadcast(arguments.at.graph().constant(1), {axis.size})),
          {axis, axis}};
}

Value cumsum(const Arguments& arguments) {
  Value value = arguments.array(0, 1, 1, "a vector");
  arguments.at.context.row_order.note_running_sum(value.axes[0], arguments.where);
  value.expr = graph::cumsum_last(value.expr);
  return value;
}

/// One more than the number of smaller elements.
Value rank(const Arguments& arguments) {
  const Scope& at = arguments.at;
  const Value value = arguments.array(0, 1, 1, "a vector");
  at.context.row_order.note_tie(value.axes[0], at.statement, arguments.where);
  const Expr x = value.expr;
  const bool is_settled = !x->varies && at.context.cells.missing_in(x).empty() && !reads_outcome(at, x);
  const Expr ranks =
      1 + (is_settled ? count_smaller_known(x) : count_smaller(at.context, x, arguments.where));
  const graph::Op source = View::of(x).base->op;
  const bool may_be_nan = source != graph::Op::input && source != graph::Op::data;
  return {may_be_nan ? undefined_with(ranks, x) : ranks, value.axes, value.per_pass};
}

Value is_missing(const Arguments& arguments) {
  const Value& value = arguments.values[0];
  require_array(value, arguments.spans[0]);
  std::vector<double> flags(value.expr->size);
  std::ranges::transform(arguments.at.context.cells.missing_in(value.expr), flags.begin(),
                         [](std::int32_t cell) { return cell >= 0; });
  return {.expr = arguments.at.graph().constant(value.expr->shape, std::move(flags)),
          .axes = value.axes,
          .per_pass = value.per_pass,
          .is_condition = true};
}

Value softmax(const Arguments& arguments) {
  Value value =
      lists_by_row(arguments.at, arguments.array(0, 1, Builtin::any_number, "a vector or a matrix"));
  value.expr = graph::softmax_last(value.expr);
  return value;
}

/// Joins along the first axis; a scalar is one element.
Value concat(const Arguments& arguments) {
  const Scope& at = arguments.at;
  std::vector<Value> items = arguments.values;
  make_alike(at, items, arguments.where);
  const auto row_of = [](const Value& item) {
    return Axes(item.axes.begin() + (item.axes.empty() ? 0 : 1), item.axes.end());
  };
  Value result{.axes = row_of(items[0]),
               .per_pass = std::ranges::any_of(items, &Value::per_pass),
               .levels = items[0].levels};
  std::vector<Expr> parts;
  std::size_t length = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!fits(row_of(items[i]), result.axes)) {
      fail(arguments.spans[i],
           format("concat joins vectors, or matrices with the same columns, and this is {}",
                  describe(items[i].axes)));
    }
    parts.push_back(
        spread_fully(at, items[i], {items[i].axes, result.per_pass}, arguments.spans[i], arguments.where));
    length += items[i].axes.empty() ? 1 : items[i].axes[0].size;
  }
  result.axes.insert(result.axes.begin(), Axis::of_positions(length));
  const Shape shape = at.shape(result.axes, result.per_pass);
  check_size(shape, arguments.where);

  Positions positions;
  for (std::size_t pass = 0; pass < (result.per_pass ? at.passes() : 1); ++pass) {
    for (std::size_t i = 0, start = 0; i < items.size(); start += parts[i++]->size) {
      const std::size_t width = items[i].size();
      for (std::size_t j = 0; j < width; ++j)
        positions.push_back(static_cast<std::int32_t>(start + pass * width + j));
    }
  }
  result.expr = graph::gather(graph::concat(parts), std::move(positions), shape);
  return result;
}

constexpr Builtin table[] = {
    {"rows", 1, 1, rows},
    {"cols", 1, 1, cols},
    {"levels", 1, Builtin::any_number, levels},
    {"length", 1, 1, length},
    {"zeros", 1, Builtin::any_number, filled<0>},
    {"ones", 1, Builtin::any_number, filled<1>},
    {"identity", 1, 1, identity},
    {"cumsum", 1, 1, cumsum},
    {"rank", 1, 1, rank},
    {"is_missing", 1, 1, is_missing},
    {"softmax", 1, 1, softmax},
    {"concat", 1, Builtin::any_number, concat},
};

}  // namespace

std::span<const Builtin> array_functions() { return table; }

}  // namespace bmi::model
