#include <array>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/rules.hpp"

namespace bmi::graph {
namespace {

struct Matrices {
  Shape batch;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

Matrices matrices_of(Expr a, bool transposed = false) {
  Matrices matrices{without_last(a->shape, 2), a->shape[a->shape.size() - 2], a->shape.back()};
  if (transposed) std::swap(matrices.rows, matrices.columns);
  return matrices;
}

Matrices square_matrices_of(Expr a) {
  Matrices matrices = matrices_of(a);
  ensure(matrices.rows == matrices.columns, "a matrix is square where an op needs it to be");
  return matrices;
}

Positions diagonal_positions(std::size_t count, std::size_t order) {
  return tabulate(count, [&](std::size_t i) { return i * order + i % order; });
}

/// s and M, if `a` is sM for a scalar s that is not negative. With s outside, a known M is factored only
/// once.
std::optional<std::pair<Expr, Expr>> as_multiple(Expr a) {
  const Expr product = unshaped(a);
  if (!a->varies || !is_call(product, math::Fn::multiply)) return std::nullopt;
  const bool scalar_first = is_scalar(product->args[0]);
  const Expr s = product->args[scalar_first ? 0 : 1];
  const Expr m = product->args[scalar_first ? 1 : 0];
  if (!is_scalar(s) || s->range.lower < 0 || m->varies) return std::nullopt;
  return std::pair(s, reshape(m, a->shape));
}

Expr solution(Op op, Expr a, Expr b, bool transposed) {
  const Matrices left = square_matrices_of(a);
  const Matrices right = matrices_of(b);
  ensure(left.batch == right.batch && left.rows == right.rows, "the sides of a linear system agree");
  if (b->size == 0) return b;
  if (const auto multiple = as_multiple(a)) {
    return solution(op, multiple->second, b, transposed) / multiple->first;
  }
  return a->graph->intern({.op = op, .transpose_left = transposed, .shape = b->shape, .args = {a, b}});
}

}  // namespace

Expr matmul(Expr a, Expr b, bool transpose_a, bool transpose_b) {
  const Matrices left = matrices_of(a, transpose_a);
  const Matrices right = matrices_of(b, transpose_b);
  ensure(left.batch == right.batch && left.columns == right.rows, "the factors of a matrix product agree");
  Shape shape = joined(left.batch, {left.rows, right.columns});
  const bool vanishes =
      (is_number(a, 0) && b->range.is_finite()) || (is_number(b, 0) && a->range.is_finite());
  if (vanishes || a->size == 0 || b->size == 0) return filled(*a->graph, 0, std::move(shape));
  const Range term = range_of(math::Fn::multiply, std::array{a->range, b->range});
  return a->graph->intern({.op = Op::matmul,
                           .transpose_left = transpose_a,
                           .transpose_right = transpose_b,
                           .shape = std::move(shape),
                           .range = range_of_sum(term, left.columns, left.columns),
                           .args = {a, b}});
}

Expr transpose(Expr a) {
  const Matrices m = matrices_of(a);
  const auto source = [&](std::size_t i) {
    const std::size_t within = i % (m.rows * m.columns);
    return i - within + within % m.rows * m.columns + within / m.rows;
  };
  return gather(a, tabulate(a->size, source), joined(m.batch, {m.columns, m.rows}));
}

Expr diagonal(Expr a) {
  const Matrices m = square_matrices_of(a);
  const Shape shape = joined(m.batch, {m.rows});
  return gather(a, diagonal_positions(size_of(shape), m.rows), shape);
}

Expr diagonal_matrix(Expr v) {
  ensure(!is_scalar(v), "a diagonal is a vector");
  const std::size_t order = v->shape.back();
  return scatter_add(v, diagonal_positions(v->size, order), joined(v->shape, {order}));
}

Expr triangle(Expr like, double below, double on_diagonal) {
  const std::size_t order = square_matrices_of(like).rows;
  std::vector<double> values(like->size);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t row = i / order % order;
    if (i % order <= row) values[i] = i % order == row ? on_diagonal : below;
  }
  return like->graph->constant(like->shape, std::move(values));
}

Expr cholesky(Expr a) {
  if (square_matrices_of(a).rows == 0 || a->size == 0) return a;
  if (const auto multiple = as_multiple(a)) {
    const Expr root = sqrt(multiple->first);
    return root * cholesky(multiple->second);
  }
  return a->graph->intern({.op = Op::cholesky, .shape = a->shape, .args = {a}});
}

Expr solve_lower(Expr l, Expr b, bool transpose_l) { return solution(Op::solve_lower, l, b, transpose_l); }

Expr solve(Expr a, Expr b) { return solution(Op::solve, a, b, false); }

}  // namespace bmi::graph
