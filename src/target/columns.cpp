#include "target/columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/rewrite.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

constexpr std::size_t most_columns = 16;
constexpr int max_depth = 32;

/// Each is a vector with an element for each row, or a scalar. None, if they cost more than their matrix.
using Columns = std::vector<Expr>;

Expr column_of(Expr x, std::size_t column, std::size_t width) {
  const std::size_t rows = x->size / width;
  return gather(x, graph::tabulate(rows, [&](std::size_t row) { return row * width + column; }), {rows});
}

/// X B, as X times each column of B.
Columns columns_of_product(Expr x, std::size_t width) {
  if (x->shape.size() != 2 || x->shape[1] != width || x->args[0]->varies || x->transpose_left) return {};
  const Expr weights = x->transpose_right ? transpose(x->args[1]) : x->args[1];
  Columns columns;
  for (std::size_t k = 0; k < width; ++k)
    columns.push_back(
        flatten(matmul(x->args[0], reshape(column_of(weights, k, width), {weights->shape[0], 1}))));
  return columns;
}

/// Of known values, and of a gather that repeats a short array or stacks several.
Columns columns_in_place(Expr x, std::size_t width) {
  Columns columns;
  for (std::size_t k = 0; k < width; ++k) {
    const Expr column = columns.emplace_back(column_of(x, k, width));
    if (column->varies && column->op == Op::gather && column->args[0]->size > column->size) return {};
  }
  return columns;
}

class Splitter {
 public:
  Expr operator()(Expr x) {
    if (x->op == Op::sum_last) return reduced(x, Fn::add);
    if (x->op == Op::max_last) return reduced(x, Fn::max);
    return x->op == Op::lookup || x->op == Op::gather ? picked(x) : Expr();
  }

 private:
  Expr reduced(Expr x, Fn fn) {
    const std::size_t width = x->args[0]->size / x->size;
    if (width > most_columns) return {};
    Expr result;
    for (const Expr column : columns_of(x->args[0], width, 0))
      result = result ? graph::apply(fn, {result, column}) : column;
    return result ? reshape(broadcast(result, {x->size}), x->shape) : result;
  }

  /// One element from each row of a - b, where a has been split already and b is the same along a row. That
  /// is the log of a softmax at an outcome.
  Expr picked(Expr x) {
    const Expr source = unshaped(x->args[0]);
    const std::size_t width = source->size / x->size;
    if (!is_call(source, Fn::subtract) || width * x->size != source->size) return {};
    const auto split = done_.find({source->args[0]->id, width});
    if (split == done_.end() || split->second.empty()) return {};
    const Columns& shared = columns_of(source->args[1], width, 0);
    if (shared.empty() || std::ranges::count(shared, shared[0]) != std::ssize(shared)) return {};
    const Expr chosen = chosen_columns(x, width);
    if (!chosen) return {};

    Expr result = x->graph->constant(0);
    for (std::size_t k = 0; k < width; ++k)
      result = result + chain(equal(chosen, static_cast<double>(k)), split->second[k]);
    return reshape(result - shared[0], x->shape);
  }

  /// The column that `x` reads in each row, if the data say so, and it reads no other row.
  static Expr chosen_columns(Expr x, std::size_t width) {
    if (x->op == Op::lookup && x->args[1]->varies) return {};
    const Values places = x->op == Op::lookup ? exec::evaluate(x->args[1]) : nullptr;
    std::vector<double> chosen(x->size);
    for (std::size_t row = 0; row < chosen.size(); ++row) {
      chosen[row] =
          std::floor(places ? (*places)[row] : (*x->positions)[row]) - static_cast<double>(row * width);
      if (!(chosen[row] >= 0 && chosen[row] < static_cast<double>(width))) return {};
    }
    return x->graph->constant({x->size}, std::move(chosen));
  }

  const Columns& columns_of(Expr x, std::size_t width, int depth) {
    const auto [found, is_new] = done_.try_emplace({x->id, width});
    if (is_new && depth < max_depth) found->second = split(x, width, depth + 1);
    return found->second;
  }

  Columns split(Expr x, std::size_t width, int depth) {
    if (is_scalar(x)) return {width, x};
    if (x->op == Op::broadcast || x->op == Op::reshape) return columns_of(x->args[0], width, depth);
    if (!x->varies || x->op == Op::gather) return columns_in_place(x, width);
    if (x->op == Op::matmul) return columns_of_product(x, width);
    if (x->op != Op::elementwise) return {};

    std::vector<std::vector<Expr>> operands(width);
    for (const Expr arg : x->args) {
      const Columns& columns = columns_of(arg, width, depth);
      if (columns.empty()) return {};
      for (std::size_t k = 0; k < width; ++k) operands[k].push_back(columns[k]);
    }
    Columns columns;
    for (const std::vector<Expr>& own : operands) columns.push_back(graph::apply(x->fn, own));
    return columns;
  }

  std::map<std::pair<std::uint32_t, std::size_t>, Columns> done_;  ///< By node and width.
};

}  // namespace

std::vector<Expr> by_columns(std::span<const Expr> roots) { return graph::rewrite(roots, Splitter()); }

}  // namespace bmi::target
