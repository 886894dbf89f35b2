#include "target/sums/columns.hpp"

#include <algorithm>

#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/rewrite.hpp"
#include "target/sums/small_matrices.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

constexpr std::size_t fewest_rows = 16;
constexpr std::size_t most_columns = 16;

/// The column that the gather `x` reads in each row, if it reads no other row.
Expr chosen_columns(Expr x, std::size_t width) {
  std::vector<double> chosen(x->size);
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    const std::size_t place = graph::index((*x->positions)[row]);
    if (place / width != row) return {};
    chosen[row] = static_cast<double>(place % width);
  }
  return x->graph->constant({x->size}, std::move(chosen));
}

/// A lookup at positions that the data decide, which is a gather once they are constants.
Expr as_gather(Expr x) {
  if (x->op != Op::lookup || x->args[1]->varies || x->size < fewest_rows) return x;
  const Values places = exec::evaluate(x->args[1]);
  return lookup(x->args[0], x->graph->constant(x->shape, {places->begin(), places->end()}));
}

class Splitter {
 public:
  Expr operator()(Expr x) {
    if (x->op == Op::sum_last) return reduced(x, Fn::add);
    if (x->op == Op::max_last) return reduced(x, Fn::max);
    if (x->op != Op::gather && x->op != Op::lookup) return by_entries(x, strands_);
    x = as_gather(x);
    if (x->op != Op::gather) return x;
    const Expr chosen = picked(x);
    return chosen ? chosen : narrowed(x);
  }

 private:
  /// None, unless they come apart with no copy.
  std::vector<Expr> columns_of(Expr x, std::size_t rows) {
    const std::size_t width = x->size / rows;
    if (rows < fewest_rows || width > most_columns || width * rows != x->size) return {};
    std::vector<Expr> columns;
    for (std::size_t k = 0; k < width; ++k) {
      const Strand strand = strands_.of(x, {k, width, rows});
      if (strand.is_copied) return {};
      columns.push_back(strand.values);
    }
    return columns;
  }

  Expr reduced(Expr x, Fn fn) {
    Expr result;
    for (const Expr column : columns_of(x->args[0], x->size))
      result = result ? graph::apply(fn, {result, column}) : column;
    return result ? reshape(broadcast(result, {x->size}), x->shape) : result;
  }

  /// One element from each row of a - b, where b is the same along a row: the log of a softmax at an outcome.
  Expr picked(Expr x) {
    const Expr source = unshaped(x->args[0]);
    if (!is_call(source, Fn::subtract) || source->size < 2 * x->size) return {};
    const std::vector<Expr> shared = columns_of(source->args[1], x->size);
    if (shared.empty() || std::ranges::count(shared, shared[0]) != std::ssize(shared)) return {};
    const std::vector<Expr> columns = columns_of(source->args[0], x->size);
    const Expr chosen = columns.empty() ? Expr() : chosen_columns(x, columns.size());
    if (!chosen) return {};

    Expr result = x->graph->constant(0);
    for (std::size_t k = 0; k < columns.size(); ++k)
      result = result + chain(equal(chosen, static_cast<double>(k)), columns[k]);
    return reshape(result - shared[0], x->shape);
  }

  /// A gather that reads a small share of what is computed, with the rest left out.
  Expr narrowed(Expr x) {
    if (x->size < fewest_rows || 2 * x->size > x->args[0]->size) return x;
    const Strand strand = strands_.of(x->args[0], x->positions);
    return strand.is_copied ? x : reshape(broadcast(strand.values, {x->size}), x->shape);
  }

  Strands strands_;
};

}  // namespace

std::vector<Expr> by_columns(std::span<const Expr> roots) { return graph::rewrite(roots, Splitter()); }

}  // namespace bmi::target
