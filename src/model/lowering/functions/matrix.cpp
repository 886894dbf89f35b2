#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/lowering/align.hpp"
#include "model/lowering/builtin.hpp"
#include "model/lowering/fitted.hpp"

namespace bmi::model {
namespace {

/// `value` as a matrix of the given size, or as one for each pass.
Expr as_matrix(const Scope& at, const Value& value, std::size_t rows, std::size_t columns, bool per_pass,
               Span where) {
  const Expr all = spread_fully(at, value, {value.axes, per_pass}, where, where);
  return graph::reshape(all, at.shape({Axis::of_positions(rows), Axis::of_positions(columns)}, per_pass));
}

Value square_matrix(const Arguments& arguments, std::size_t which) {
  Value value = arguments.array(which, 2, 2, "a square matrix");
  if (value.axes[0].size != value.axes[1].size) {
    fail(arguments.spans[which],
         format("{} needs a square matrix, and this is {}", arguments.function, describe(value.axes)));
  }
  return value;
}

/// Refuses a factorisation of a constant matrix that failed, which it shows by NaN.
void require_factorised(const Arguments& arguments, Expr result, std::string_view kind) {
  if (result->varies || result->size == 0) return;
  arguments.at.context.cells.require_present(result, arguments.where);
  const Values values = exec::evaluate(result);
  for (const double element : *values) {
    if (std::isnan(element))
      fail(arguments.spans[0], format("{} needs a matrix that is {}", arguments.function, kind));
  }
}

Value transpose(const Arguments& arguments) {
  Value value = arguments.array(0, 1, 2, "a matrix");
  if (value.axes.size() == 1) return value;
  return {graph::transpose(value.expr), {value.axes[1], value.axes[0]}, value.per_pass};
}

Value outer(const Arguments& arguments) {
  const Value a = arguments.array(0, 1, 1, "two vectors");
  const Value b = arguments.array(1, 1, 1, "two vectors");
  const bool per_pass = a.per_pass || b.per_pass;
  const Axes axes{a.axes[0], b.axes[0]};
  check_size(arguments.at.shape(axes, per_pass), arguments.where);
  return {graph::matmul(as_matrix(arguments.at, a, a.size(), 1, per_pass, arguments.where),
                        as_matrix(arguments.at, b, 1, b.size(), per_pass, arguments.where)),
          axes, per_pass};
}

Value diag(const Arguments& arguments) {
  const Value value = arguments.array(0, 1, 2, "a vector or a square matrix");
  const Axis& axis = value.axes[0];
  if (value.axes.size() == 2)
    return {graph::diagonal(square_matrix(arguments, 0).expr), {axis}, value.per_pass};
  check_size(arguments.at.shape({axis, axis}, value.per_pass), arguments.where);
  return {graph::diagonal_matrix(value.expr), {axis, axis}, value.per_pass};
}

Value cholesky(const Arguments& arguments) {
  Value value = square_matrix(arguments, 0);
  value.expr = graph::cholesky(value.expr);
  require_factorised(arguments, value.expr, "positive definite");
  return value;
}

Value solve(const Arguments& arguments) {
  const Scope& at = arguments.at;
  const Value a = square_matrix(arguments, 0);
  const Value b = arguments.array(1, 1, 2, "a vector or a matrix");
  if (!fits(a.axes[0], b.axes[0])) {
    fail(arguments.where,
         format("the rows of {} do not line up with {}", describe(a.axes), describe(b.axes)));
  }
  Value result{{}, b.axes, a.per_pass || b.per_pass};
  result.axes[0] = richer(a.axes[1], b.axes[0]);
  at.context.row_order.note_tie(result.axes[0], at.statement, arguments.where);
  const std::size_t n = a.axes[0].size;
  const Expr solution = graph::solve(
      as_matrix(at, a, n, n, result.per_pass, arguments.where),
      as_matrix(at, b, n, b.axes.size() == 2 ? b.axes[1].size : 1, result.per_pass, arguments.where));
  require_factorised(arguments, solution, "not singular");
  result.expr = graph::reshape(solution, at.shape(result.axes, result.per_pass));
  return result;
}

/// For new rows, a product that sums `operand` along `axis` either is a summary of the data, as
/// transpose(X) @ X is, or ties the elements of that axis together.
Expr over_axis(const Scope& at, const Axis& axis, const Value& operand, Expr product, const Axes& axes,
               Span where) {
  Fitted* fitted = at.context.fitted;
  if (!fitted) return product;
  const auto is_of_columns = [](const Axis& own) { return own.kind == Axis::Kind::columns; };
  if (axis.kind == Axis::Kind::rows && !product->varies && !at.frame &&
      !fitted->is_for_reports(at.statement) && std::ranges::all_of(axes, is_of_columns))
    return fitted->summary({at, "@", {}, {}, where}, operand, {}, product->shape, [=] { return product; });
  at.context.row_order.note_tie(axis, at.statement, where);
  return product;
}

constexpr Builtin table[] = {
    {"transpose", 1, 1, transpose}, {"outer", 2, 2, outer}, {"diag", 1, 1, diag},
    {"cholesky", 1, 1, cholesky},   {"solve", 2, 2, solve},
};

}  // namespace

std::span<const Builtin> matrix_functions() { return table; }

Value matrix_product(const Scope& at, const Value& a, const Value& b, Span where) {
  for (const Value* side : {&a, &b}) {
    if (!side->axes.empty() && side->axes.size() <= 2) continue;
    fail(where, format("@ multiplies vectors and matrices, and one side is {}", describe(side->axes)),
         "for elementwise products, use *");
  }
  if (!fits(a.axes.back(), b.axes[0])) {
    fail(where, format("@ needs the last axis of the left side to line up with the first of the right, and "
                       "they are {} and {}",
                       describe(a.axes), describe(b.axes)));
  }
  Value result{.axes = {a.axes.begin(), a.axes.end() - 1}, .per_pass = a.per_pass || b.per_pass};
  const std::size_t rows = result.size();
  const std::size_t inner = b.axes[0].size;
  const std::size_t columns = b.axes.size() == 2 ? b.axes[1].size : 1;
  result.axes.insert(result.axes.end(), b.axes.begin() + 1, b.axes.end());
  const Shape shape = at.shape(result.axes, result.per_pass);
  check_size(shape, where);

  // A side that all the passes share is not repeated: the passes become rows of one product.
  Expr product;
  if (!b.per_pass) {
    product = graph::matmul(graph::reshape(a.expr, {(a.per_pass ? at.passes() : 1) * rows, inner}),
                            graph::reshape(b.expr, {inner, columns}));
  } else if (!a.per_pass && columns == 1) {
    product = graph::matmul(graph::reshape(b.expr, {at.passes(), inner}),
                            graph::reshape(a.expr, {rows, inner}), false, true);
  } else {
    product = graph::matmul(as_matrix(at, a, rows, inner, true, where),
                            as_matrix(at, b, inner, columns, true, where));
  }
  result.expr =
      over_axis(at, richer(a.axes.back(), b.axes[0]), b, graph::reshape(product, shape), result.axes, where);
  result.is_total = result.axes.empty();
  return result;
}

}  // namespace bmi::model
