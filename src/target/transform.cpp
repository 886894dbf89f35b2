#include "target/transform.hpp"

#include <cmath>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"

namespace bmi::target {
namespace {

Shape with_last(Shape shape, std::size_t length) {
  shape.back() = length;
  return shape;
}

/// `x` with a last axis of `length`, whose element k is the old element `source(k)`.
template <typename Source>
Expr along_last(Expr x, std::size_t length, Source source) {
  const Shape shape = with_last(x->shape, length);
  Positions positions(size_of(shape));
  for (std::size_t i = 0; i < positions.size(); ++i) {
    positions[i] = static_cast<std::int32_t>(i / length * x->shape.back() + source(i % length));
  }
  return graph::gather(x, std::move(positions), shape);
}

/// `x` with a last axis longer by one, holding its elements from `first` on and a zero in the other place.
Expr padded(Expr x, std::size_t first) {
  const std::size_t length = x->shape.back();
  Positions positions(x->size);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    positions[i] = static_cast<std::int32_t>(i / length * (length + 1) + i % length + first);
  }
  return graph::scatter_add(x, std::move(positions), with_last(x->shape, length + 1));
}

/// A constant with the shape of `like`, which is `number(k)` at place k of the last axis.
template <typename Number>
Expr by_place(Expr like, Number number) {
  std::vector<double> values(like->size);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = number(i % like->shape.back());
  return like->graph->constant(like->shape, std::move(values));
}

Transform ascending_transform(Expr value, Expr lower, Expr upper) {
  const Expr is_first = by_place(value, [](std::size_t k) { return k == 0 ? 1.0 : 0.0; });
  const Expr previous =
      along_last(value, value->shape.back(), [](std::size_t k) { return k == 0 ? k : k - 1; });
  if (lower || upper) {
    const Expr floor = lower ? lower : value->graph->constant(-graph::infinity);
    return interval_transform(value, select(is_first, floor, max(floor, previous)), upper);
  }
  const Expr u = value->graph->input(value->shape);
  return {.coordinates = u,
          .value = cumsum_last(select(is_first, u, exp(u))),
          .log_jacobian = select(is_first, 0.0, u),
          .inverse = select(is_first, value, log(value - previous))};
}

/// Stick breaking, in logs. Piece k takes the share inv_logit(u - log(pieces after k)) of what is left, so
/// that the origin is the uniform vector. The Jacobian is the product of all the pieces.
Transform simplex_transform(Expr value) {
  const std::size_t pieces = value->shape.back();
  const Expr u = value->graph->input(with_last(value->shape, pieces - 1));
  if (u->size == 0) {
    return {u, graph::broadcast(value->graph->constant(1), value->shape), u,
            value->graph->constant(u->shape, {})};
  }
  const Expr shift =
      by_place(u, [&](std::size_t k) { return std::log(static_cast<double>(pieces - 1 - k)); });
  const Expr log_value = -(padded(softplus(shift - u), 0) + padded(cumsum_last(softplus(u - shift)), 1));

  const Expr from_end = cumsum_last(along_last(value, pieces, [&](std::size_t k) { return pieces - 1 - k; }));
  const Expr rest = along_last(from_end, pieces - 1, [&](std::size_t k) { return pieces - 2 - k; });
  const Expr piece = along_last(value, pieces - 1, [](std::size_t k) { return k; });
  return {u, exp(log_value), log_value, log(piece) - log(rest) + shift};
}

}  // namespace

Transform transform_for(Expr value, const dist::Support& support) {
  using Kind = dist::Support::Kind;
  switch (support.kind) {
    case Kind::real:
    case Kind::real_vector: return interval_transform(value, support.lower, support.upper);
    case Kind::ascending: return ascending_transform(value, support.lower, support.upper);
    case Kind::simplex: return simplex_transform(value);
    case Kind::correlation: return correlation_transform(value);
    case Kind::positive_definite: return positive_definite_transform(value);
    case Kind::integer:
    case Kind::counts: break;
  }
  fail_internal("a discrete support has no transform");
}

}  // namespace bmi::target
