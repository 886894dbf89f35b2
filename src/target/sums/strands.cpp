#include "target/sums/strands.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "graph/rewrite.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::index;
using graph::Op;

constexpr int max_depth = 32;

/// A design matrix of up to so many elements may be copied with its rows in another order.
constexpr std::size_t largest_copied = 1U << 20U;

/// (X B)[rows, k] = X[rows] B[:, k], if X is known and the positions are all in one column.
Expr column_of_product(Expr x, const Positions& positions) {
  if (x->op != Op::matmul || x->shape.size() != 2 || x->args[0]->varies || x->transpose_left) return {};
  const std::size_t width = x->shape[1];
  const std::size_t column = index(positions.front()) % width;
  const auto is_in_column = [&](std::int32_t place) { return index(place) % width == column; };
  if (positions.size() > x->shape[0] || !std::ranges::all_of(positions, is_in_column)) return {};

  Expr design = x->args[0];
  const std::size_t inner = design->shape[1];
  if (positions.size() < x->shape[0] ||
      std::ranges::adjacent_find(positions, std::greater_equal()) != positions.end()) {
    if (design->size > largest_copied) return {};
    const auto element = [&](std::size_t i) {
      return index(positions[i / inner]) / width * inner + i % inner;
    };
    design = gather(design, graph::tabulate(positions.size() * inner, element), {positions.size(), inner});
  }
  const auto weight = [&](std::size_t i) {
    return x->transpose_right ? column * inner + i : i * width + column;
  };
  return flatten(matmul(design, gather(x->args[1], graph::tabulate(inner, weight), {inner, 1})));
}

/// Some elements of a `concat`, read from the sources of any parts that repeat theirs.
Expr from_sources_of_parts(Expr x, Positions positions) {
  if (std::ranges::none_of(x->args, graph::is_by_groups)) return {};
  std::vector<Expr> sources;
  Positions moved{0};
  for (const Expr part : x->args) {
    sources.push_back(is_by_groups(part) ? part->args[0] : part);
    moved.push_back(moved.back() + graph::position(sources.back()->size));
  }
  const Positions& starts = *x->positions;
  for (std::int32_t& place : positions) {
    const auto which = std::ranges::upper_bound(starts, place) - starts.begin() - 1;
    const Expr part = x->args[which];
    place -= starts[which];
    place = moved[which] + (is_by_groups(part) ? (*part->positions)[index(place)] : place);
  }
  return gather(concat(sources), positions, {positions.size()});
}

}  // namespace

Strand Strands::of(Expr x, const Stride& stride) {
  graph::SharedPositions& positions = strides_[{stride.first, stride.step, stride.count}];
  if (!positions) {
    positions = graph::share(
        graph::tabulate(stride.count, [&](std::size_t i) { return stride.first + i * stride.step; }));
  }
  return at(x, positions, 0);
}

Strand Strands::at(Expr x, const graph::SharedPositions& positions, int depth) {
  const auto [found, is_new] = done_.try_emplace({x->id, positions});
  if (is_new) found->second = derive(x, positions, depth + 1);
  return found->second;
}

Strand Strands::derive(Expr x, const graph::SharedPositions& positions, int depth) {
  if (is_scalar(x)) return {x};
  if (x->op == Op::broadcast || x->op == Op::reshape) return at(x->args[0], positions, depth);
  const bool may_enter = x->varies && depth < max_depth;
  if (may_enter && x->op == Op::elementwise) {
    std::vector<Expr> args;
    bool is_copied = false;
    for (const Expr arg : x->args) {
      const Strand strand = at(arg, positions, depth);
      args.push_back(strand.values);
      is_copied |= strand.is_copied;
    }
    return {graph::apply(x->fn, args), is_copied};
  }
  if (const Expr column = may_enter ? column_of_product(x, *positions) : Expr()) return {column};

  Expr values = may_enter && x->op == Op::concat ? from_sources_of_parts(x, *positions) : Expr();
  if (!values) values = gather_shared(x, positions, {positions->size()});
  if (values->op == Op::broadcast) return {values->args[0]};
  if (!values->varies || values->op != Op::gather || values->args[0]->size < values->size) return {values};
  // What the rows of a group share stays whole.
  if (!may_enter || values->args[0] == x || is_by_groups(x)) return {values, true};
  return at(values->args[0], values->positions, depth);
}

}  // namespace bmi::target
