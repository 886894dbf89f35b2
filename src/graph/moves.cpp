#include <algorithm>
#include <functional>
#include <utility>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/provisional.hpp"

namespace bmi::graph {
namespace {

bool all_below(const Positions& positions, std::size_t size) {
  return std::ranges::all_of(positions, [&](std::int32_t at) { return index(at) < size; });
}

bool is_identity(const Positions& positions, std::size_t size) {
  if (positions.size() != size) return false;
  for (std::size_t i = 0; i < size; ++i) {
    if (index(positions[i]) != i) return false;
  }
  return true;
}

/// The inverse of `positions`, if they are a permutation of 0 to size - 1.
std::optional<Positions> inverse_permutation(const Positions& positions, std::size_t size) {
  if (positions.size() != size) return std::nullopt;
  Positions inverse(size, -1);
  for (std::size_t i = 0; i < size; ++i) {
    if (std::exchange(inverse[index(positions[i])], position(i)) >= 0) return std::nullopt;
  }
  return inverse;
}

template <typename Array>
auto picked(const Array& from, const Positions& positions) {
  std::vector<std::ranges::range_value_t<Array>> result(positions.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = from[index(positions[i])];
  return result;
}

/// Computed positions as plain ones, if they are constants and all below `size`.
std::optional<Positions> known_positions(Expr positions, std::size_t size) {
  const Expr source = positions->op == Op::broadcast ? positions->args[0] : positions;
  if (source->op != Op::constant || !source->range.whole) return std::nullopt;
  const SharedNumbers& values = *source->values;
  const auto is_inside = [&](double at) { return at >= 0 && at < static_cast<double>(size); };
  if (!std::ranges::all_of(values, is_inside)) return std::nullopt;
  return tabulate(positions->size,
                  [&](std::size_t i) { return static_cast<std::size_t>(values[i % values.size()]); });
}

/// The scalar that every element of `x` is, if it has only one.
Expr only_element(Expr x) {
  if (x->op == Op::broadcast) return x->args[0];
  return x->size == 1 ? reshape(x, {}) : Expr();
}

}  // namespace

Expr filled(Graph& graph, double value, Shape shape) {
  return broadcast(graph.constant(value), std::move(shape));
}

Expr broadcast(Expr x, Shape shape) {
  if (x->shape == shape) return x;
  ensure(is_scalar(x), "only a scalar is broadcast");
  if (size_of(shape) == 0) return x->graph->constant(std::move(shape), {});
  return x->graph->intern({.op = Op::broadcast, .shape = std::move(shape), .range = x->range, .args = {x}});
}

Expr unshaped(Expr x) { return x->op == Op::reshape ? x->args[0] : x; }

Expr reshape(Expr x, Shape shape) {
  ensure(size_of(shape) == x->size, "a reshape keeps the number of elements");
  if (x->shape == shape) return x;
  x = unshaped(x);
  if (x->op == Op::broadcast) x = x->args[0];
  if (is_scalar(x) || x->shape == shape) return broadcast(x, std::move(shape));
  if (x->op == Op::constant || x->op == Op::gather) {
    Node node = *x.operator->();
    node.shape = std::move(shape);
    return x->graph->intern(std::move(node));
  }
  return x->graph->intern({.op = Op::reshape, .shape = std::move(shape), .range = x->range, .args = {x}});
}

Expr flatten(Expr x) { return reshape(x, {x->size}); }

Expr gather(Expr x, Positions positions, Shape shape) {
  return gather_shared(x, share(std::move(positions)), std::move(shape));
}

Expr gather_shared(Expr x, const SharedPositions& positions, Shape shape) {
  const Positions& at = *positions;
  ensure(at.size() == size_of(shape) && all_below(at, x->size),
         "a gather reads one element for each of its own");
  Graph& graph = *x->graph;
  if (at.empty()) return graph.constant(std::move(shape), {});
  if (is_identity(at, x->size)) return reshape(x, std::move(shape));
  x = unshaped(x);
  if (x->op == Op::constant) return graph.constant(std::move(shape), picked(*x->values, at));
  if (x->op == Op::gather) return gather(x->args[0], picked(*x->positions, at), std::move(shape));
  if (x->op == Op::concat) {
    if (const Expr narrower = gather_from_fewer_parts(x, at, shape)) return narrower;
  }
  if (x->op != Op::data) {
    if (const Expr element = only_element(x)) return broadcast(element, std::move(shape));
    if (at.size() > 1 && std::ranges::adjacent_find(at, std::not_equal_to()) == at.end()) {
      return broadcast(gather(x, {at[0]}, {}), std::move(shape));
    }
  }
  const bool is_settled = x->op == Op::data && !is_provisional(x);
  const Range range = is_settled ? range_of_values(picked(*x->values, at), Op::data) : x->range;
  return graph.intern(
      {.op = Op::gather, .shape = std::move(shape), .range = range, .args = {x}, .positions = positions});
}

Expr scatter_add(Expr x, Positions positions, Shape shape) {
  return scatter_add_shared(x, share(std::move(positions)), std::move(shape));
}

Expr scatter_add_shared(Expr x, const SharedPositions& positions, Shape shape) {
  const Positions& at = *positions;
  const std::size_t size = size_of(shape);
  ensure(at.size() == x->size && all_below(at, size), "a scatter has a place for each element");
  Graph& graph = *x->graph;
  if (at.empty() || is_number(x, 0)) return filled(graph, 0, std::move(shape));
  if (size == 1) return reshape(sum(x), std::move(shape));
  if (auto inverse = inverse_permutation(at, size)) return gather(x, std::move(*inverse), std::move(shape));
  if (x->op == Op::broadcast && x->size > 1) {
    std::vector<double> counts(size);
    for (const std::int32_t place : at) ++counts[index(place)];
    // A count of 0 would tie its element to x all the same, and that could close a cycle in a scan.
    if (std::ranges::count(counts, 0) == 0)
      return chain(x->args[0], graph.constant(std::move(shape), std::move(counts)));
  }
  return graph.intern({.op = Op::scatter_add,
                       .shape = std::move(shape),
                       .range = range_of_sum(x->range, 0, x->size),
                       .args = {unshaped(x)},
                       .positions = positions});
}

Expr lookup(Expr x, Expr positions) {
  if (auto known = known_positions(positions, x->size)) return gather(x, std::move(*known), positions->shape);
  return x->graph->intern(
      {.op = Op::lookup, .shape = positions->shape, .range = x->range, .args = {x, positions}});
}

Expr deposit(Expr x, Expr positions, Shape shape) {
  ensure(x->size == positions->size, "a deposit has a place for each element");
  if (is_number(x, 0)) return filled(*x->graph, 0, std::move(shape));
  if (auto known = known_positions(positions, size_of(shape))) {
    return scatter_add(x, std::move(*known), std::move(shape));
  }
  return x->graph->intern({.op = Op::deposit,
                           .shape = std::move(shape),
                           .range = range_of_sum(x->range, 0, x->size),
                           .args = {x, positions}});
}

Expr slice(Expr x, std::size_t first, Shape shape) {
  const std::size_t size = size_of(shape);
  if (x->op == Op::broadcast) return broadcast(x->args[0], std::move(shape));
  return gather(x, tabulate(size, [&](std::size_t i) { return first + i; }), std::move(shape));
}

Expr repeat_before(Expr x, const Shape& leading) {
  const Shape shape = joined(leading, x->shape);
  if (const Expr element = only_element(x)) return broadcast(element, shape);
  return gather(x, tabulate(size_of(shape), [&](std::size_t i) { return i % x->size; }), shape);
}

Expr repeat_after(Expr x, const Shape& trailing) {
  const Shape shape = joined(x->shape, trailing);
  if (const Expr element = only_element(x)) return broadcast(element, shape);
  const std::size_t repeats = size_of(trailing);
  return gather(x, tabulate(size_of(shape), [&](std::size_t i) { return i / repeats; }), shape);
}

}  // namespace bmi::graph
