#include <numbers>

#include "graph/ops.hpp"
#include "target/transform.hpp"

namespace bmi::target {
namespace {

/// The elements below the diagonal of a batch of square matrices, and those on it if asked, as a vector.
class Triangle {
 public:
  Triangle(Expr matrices, bool with_diagonal) : graph_(*matrices->graph), shape_(matrices->shape) {
    const std::size_t order = shape_.back();
    for (std::size_t i = 0; i < matrices->size; ++i) {
      const std::size_t row = i / order % order;
      const std::size_t column = i % order;
      if (column > row || (column == row && !with_diagonal)) continue;
      positions_.push_back(static_cast<std::int32_t>(i));
      columns_.push_back(static_cast<double>(column));
    }
  }

  Shape shape() const { return {positions_.size()}; }
  Expr columns() const { return graph_.constant(shape(), columns_); }
  Expr take(Expr matrices) const { return graph::gather(matrices, positions_, shape()); }
  Expr place(Expr elements) const { return graph::scatter_add(elements, positions_, shape_); }

 private:
  graph::Graph& graph_;
  Shape shape_;
  Positions positions_;
  std::vector<double> columns_;
};

Expr identity_like(Expr matrices) {
  const std::size_t order = matrices->shape.back();
  std::vector<double> values(matrices->size);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i / order % order == i % order ? 1 : 0;
  return matrices->graph->constant(matrices->shape, std::move(values));
}

/// The sum of the elements to the left of each.
Expr sum_before(Expr x) { return cumsum_last(x) - x; }

}  // namespace

// The coordinates are atanh of the partial correlations z of a C-vine (Lewandowski, Kurowicka and Joe 2009).
// Each row of the factor has length 1, and its element j takes the share z of the length that is left.
Transform correlation_transform(Expr value) {
  const Triangle below(value, false);
  const Expr identity = identity_like(value);
  const Expr u = value->graph->input(below.shape());
  const Expr log_sech = std::numbers::ln2 - u - softplus(-2.0 * u);  // log(1 - z²) / 2
  const Expr factor = (identity + below.place(tanh(u))) * exp(sum_before(below.place(log_sech)));

  const Expr given = cholesky(value);
  const Expr z = below.take(given) / sqrt(1.0 - below.take(sum_before(square(given))));
  return {.coordinates = u,
          .value = select(identity, 1.0, matmul(factor, factor, false, true)),
          .log_jacobian = (static_cast<double>(value->shape.back()) - below.columns()) * log_sech,
          .inverse = 0.5 * (log1p(z) - log1m(z)),
          .cholesky = factor};
}

// The factor is diag(exp(d)) times a triangle with ones on its diagonal, so only d carries units. For K by K
// matrices the Jacobian is the product of 2 exp((K + 1) d).
Transform positive_definite_transform(Expr value) {
  const Triangle lower(value, true);
  const Expr identity = identity_like(value);
  const std::size_t order = value->shape.back();
  const Expr u = value->graph->input(lower.shape());
  const Expr placed = lower.place(u);
  const Expr log_diagonal = diagonal(placed);
  const Expr factor = repeat_after(exp(log_diagonal), {order}) * select(identity, 1.0, placed);

  const Expr given = cholesky(value);
  const Expr row_scales = repeat_after(diagonal(given), {order});
  return {.coordinates = u,
          .value = matmul(factor, factor, false, true),
          .log_jacobian = std::numbers::ln2 + static_cast<double>(order + 1) * log_diagonal,
          .inverse = lower.take(select(identity, log(row_scales), given / row_scales)),
          .cholesky = factor};
}

}  // namespace bmi::target
