#include "dist/batch.hpp"

#include <numeric>

namespace bmi::dist {

Shape leading_axes(const Shape& shape, std::size_t rank) {
  return {shape.begin(), shape.end() - static_cast<std::ptrdiff_t>(std::min(rank, shape.size()))};
}

Shape trailing_axes(const Shape& shape, std::size_t rank) {
  return {shape.end() - static_cast<std::ptrdiff_t>(std::min(rank, shape.size())), shape.end()};
}

Shape longer(const Shape& a, const Shape& b) { return a.size() >= b.size() ? a : b; }

Expr for_batch(Expr x, const Shape& shape) {
  if (x->shape.empty() || x->shape.size() >= shape.size()) return x;
  return repeat_before(x, leading_axes(shape, x->shape.size()));
}

std::pair<Expr, Expr> aligned(Expr a, Expr b) { return {for_batch(a, b->shape), for_batch(b, a->shape)}; }

Expr for_elements(Expr x, const Shape& event) {
  return x->shape.empty() || event.empty() ? x : repeat_after(x, event);
}

std::pair<Expr, Expr> aligned_with_vector(Expr number, Expr vector) {
  return aligned(for_elements(number, {vector->shape.back()}), vector);
}

Expr sequence(graph::Graph& graph, double first, std::size_t length) {
  std::vector<double> values(length);
  std::iota(values.begin(), values.end(), first);
  return graph.constant({length}, std::move(values));
}

Expr pick(Expr vectors, Expr position) {
  const Shape batch = leading_axes(vectors->shape, 1);
  if (batch.empty()) return lookup(vectors, position - 1);
  const Expr member = reshape(sequence(*vectors->graph, 0, size_of(batch)), batch);
  return lookup(vectors, position + (member * static_cast<double>(vectors->shape.back()) - 1));
}

Expr take(Expr x, std::size_t rank, const Positions& positions) {
  const Shape batch = leading_axes(x->shape, rank);
  const std::size_t stride = size_of(trailing_axes(x->shape, rank));
  Positions all;
  all.reserve(size_of(batch) * positions.size());
  for (std::size_t start = 0; start < x->size; start += stride) {
    for (const std::int32_t position : positions) all.push_back(static_cast<std::int32_t>(start) + position);
  }
  return gather(x, std::move(all), joined(batch, {positions.size()}));
}

Expr all_last(Expr condition, std::size_t rank) {
  if (rank == 0 || condition->shape.empty()) return condition;
  if (condition->size == 0) return condition->graph->constant(1);
  if (const auto known = uniform_value(condition)) return condition->graph->constant(*known);
  Expr failures = logical_not(condition);
  for (std::size_t axis = 0; axis < rank; ++axis) failures = sum_last(failures);
  return equal(failures, 0);
}

}  // namespace bmi::dist
