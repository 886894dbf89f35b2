#include "dist/multivariate/matrix.hpp"

#include "base/format.hpp"
#include "dist/conditions.hpp"

namespace bmi::dist {
namespace {

template <typename Action>
Expr act_on_columns(Expr matrix, Expr vectors, Action action) {
  const std::size_t size = matrix->shape.back();
  const Shape shape = longer(vectors->shape, leading_axes(matrix->shape, 1));
  if (matrix->shape.size() > 2 || shape.size() == 1) {
    return reshape(action(reshape(for_batch(vectors, shape), joined(shape, {1}))), shape);
  }
  return reshape(transpose(action(transpose(reshape(vectors, {vectors->size / size, size})))), shape);
}

}  // namespace

Expr Factor::times(Expr vectors, bool transposed) const {
  return act_on_columns(matrix, vectors, [&](Expr columns) { return matmul(matrix, columns, transposed); });
}

Expr Factor::solve(Expr vectors, bool transposed) const {
  return act_on_columns(matrix, vectors,
                        [&](Expr columns) { return solve_lower(matrix, columns, transposed); });
}

Expr Factor::log_determinant() const { return sum_last(log(diagonal(matrix))); }

Expr Factor::trace_of_ratio(const Factor& other) const {
  const auto [left, right] = aligned(matrix, other.matrix);
  return sum_last(sum_last(square(solve_lower(left, right))));
}

Expr Factor::relative_change(const Differential& d) const {
  if (!d.moves(matrix)) return d(matrix);
  const Expr half = solve_lower(matrix, d(matrix));
  return half + transpose(half);
}

Expr difference(Expr a, Expr b) { return for_batch(a, b->shape) - for_batch(b, a->shape); }
Expr shifted(Expr a, Expr b) { return for_batch(a, b->shape) + for_batch(b, a->shape); }

Expr identity(Graph& graph, std::size_t size) {
  return diagonal_matrix(broadcast(graph.constant(1), {size}));
}

Expr log_wishart_constant(Expr df, std::size_t size) {
  const auto k = static_cast<double>(size);
  const auto [each_df, lost] = aligned_with_vector(df, sequence(*df->graph, 0, size));
  return sum_last(lgamma(0.5 * (each_df - lost))) + 0.5 * k * ln2 * df + 0.25 * k * (k - 1) * log_pi;
}

Requirement enough_df(const Law& law, Expr df, std::size_t size) {
  return {is_below(static_cast<double>(size - 1), df), df,
          format("the df of {} must be above {}, which is its size less 1", law.name(), size - 1)};
}

Expr draw_wishart_factor(const Noise& noise, Expr df, std::size_t size) {
  const Expr index = sequence(noise.graph, 0, size);
  const auto [each_df, lost] = aligned_with_vector(df, index);
  const Expr lengths = exp(0.5 * noise.for_elements({size}).log_chi_square(each_df - lost));
  const Expr normals = noise.for_elements({size, size}).normal();
  const Expr is_lower = repeat_before(index, {size}) < repeat_after(index, {size});
  return select(for_batch(is_lower, normals->shape), normals, diagonal_matrix(lengths));
}

}  // namespace bmi::dist
