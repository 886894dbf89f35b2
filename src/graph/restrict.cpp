#include <unordered_map>

#include "graph/build.hpp"

namespace bmi::graph {
namespace {

/// The rows that `positions` take, if they take whole rows of `width` elements.
std::optional<Positions> whole_rows(const Positions& positions, std::size_t width) {
  if (positions.size() % width != 0) return std::nullopt;
  Positions rows =
      tabulate(positions.size() / width, [&](std::size_t i) { return index(positions[i * width]) / width; });
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (index(positions[i]) != index(rows[i / width]) * width + i % width) return std::nullopt;
  }
  return rows;
}

/// (AB)[rows] = A[rows] B.
Expr rows_of_product(Expr x, const Positions& positions, const Shape& shape) {
  if (x->op != Op::matmul || x->shape.size() != 2 || positions.size() >= x->size) return {};
  const std::optional<Positions> rows = whole_rows(positions, x->shape[1]);
  if (!rows) return {};
  const Expr a = x->args[0];
  const std::size_t inner = a->size / x->shape[0];
  const Positions elements = tabulate(rows->size() * inner, [&](std::size_t i) {
    const std::size_t row = index((*rows)[i / inner]);
    return x->transpose_left ? i % inner * x->shape[0] + row : row * inner + i % inner;
  });
  const Expr left = restrict_to(a, elements, {rows->size(), inner});
  return reshape(matmul(left, x->args[1], false, x->transpose_right), shape);
}

}  // namespace

Expr restrict_to(Expr x, const Positions& positions, const Shape& shape) {
  const SharedPositions shared = share(positions);
  if (positions.empty() || x->size == 1) return gather_shared(x, shared, shape);

  std::unordered_map<Expr, Expr> done;
  std::vector<Expr> pending{unshaped(x)};
  while (!pending.empty()) {
    const Expr node = pending.back();
    if (done.contains(node)) {
      pending.pop_back();
    } else if (node->op != Op::elementwise) {
      const Expr product = rows_of_product(node, positions, shape);
      done[node] = product ? product : gather_shared(node, shared, shape);
    } else {
      std::vector<Expr> args = node->args;
      for (Expr& arg : args) {
        if (is_scalar(arg)) continue;
        if (const auto found = done.find(unshaped(arg)); found != done.end()) {
          arg = found->second;
        } else {
          pending.push_back(unshaped(arg));
        }
      }
      if (pending.back() == node) done[node] = graph::apply(node->fn, args);
    }
  }
  return done.at(unshaped(x));
}

}  // namespace bmi::graph
