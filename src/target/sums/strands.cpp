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

/// (X B)[rows, k] = X[rows] B[:, k], if X is known and the positions are as many as its rows and all in one
/// column.
Expr column_of_product(Expr x, const Positions& positions) {
  if (x->op != Op::matmul || x->shape.size() != 2 || x->args[0]->varies || x->transpose_left) return {};
  const std::size_t width = x->shape[1];
  const std::size_t column = index(positions.front()) % width;
  const auto is_in_column = [&](std::int32_t place) { return index(place) % width == column; };
  if (positions.size() != x->shape[0] || !std::ranges::all_of(positions, is_in_column)) return {};

  Expr design = x->args[0];
  const std::size_t inner = design->shape[1];
  if (std::ranges::adjacent_find(positions, std::greater_equal()) != positions.end()) {
    if (design->size > largest_copied) return {};
    const auto element = [&](std::size_t i) {
      return index(positions[i / inner]) / width * inner + i % inner;
    };
    design = gather(design, graph::tabulate(design->size, element), design->shape);
  }
  const auto weight = [&](std::size_t i) {
    return x->transpose_right ? column * inner + i : i * width + column;
  };
  return flatten(matmul(design, gather(x->args[1], graph::tabulate(inner, weight), {inner, 1})));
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
  if (x->varies && depth < max_depth) {
    if (x->op == Op::elementwise) {
      std::vector<Expr> args;
      bool is_copied = false;
      for (const Expr arg : x->args) {
        const Strand strand = at(arg, positions, depth);
        args.push_back(strand.values);
        is_copied |= strand.is_copied;
      }
      return {graph::apply(x->fn, args), is_copied};
    }
    // What the rows of a group share stays whole, and a strand that is stored already needs no more work.
    if (x->op == Op::gather && !is_by_groups(x) && x->args[0]->size > positions->size()) {
      const auto place = [&](std::size_t i) { return (*x->positions)[index((*positions)[i])]; };
      return at(x->args[0], graph::share(graph::tabulate(positions->size(), place)), depth);
    }
    if (const Expr column = column_of_product(x, *positions)) return {column};
  }
  const Expr values = gather_shared(x, positions, {positions->size()});
  if (values->op == Op::broadcast) return {values->args[0]};
  return {values, values->varies && values->op == Op::gather && values->args[0]->size >= values->size};
}

}  // namespace bmi::target
