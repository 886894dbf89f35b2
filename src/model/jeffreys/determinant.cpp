#include "model/jeffreys/determinant.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "graph/affine.hpp"
#include "graph/build.hpp"

// The information is JᵀWJ, where J has a row for each square and a column for each element of the parameters.

namespace bmi::model {
namespace {

using graph::index;
using graph::position;

constexpr std::size_t most_entries = 50'000'000;
constexpr std::size_t widest_block = 1000;

/// A pivot below this share of its diagonal element is rounding error.
constexpr double negligible_pivot = 1e-12;

/// Columns of J that rows connect.
struct Block {
  Positions columns;
  Positions entries;
  std::size_t rows = 0;
};

std::vector<Block> blocks_of(const graph::Affine& jacobian, std::size_t width) {
  Positions parent(width);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::int32_t column) {
    while (parent[column] != column) column = parent[column] = parent[parent[column]];
    return column;
  };
  const auto starts_row = [&](std::size_t k) { return k == 0 || jacobian.rows[k] != jacobian.rows[k - 1]; };
  for (std::size_t k = 0; k < jacobian.rows.size(); ++k) {
    if (!starts_row(k)) parent[root(jacobian.columns[k])] = root(jacobian.columns[k - 1]);
  }
  std::vector<Block> blocks(width);
  for (std::size_t column = 0; column < width; ++column)
    blocks[root(position(column))].columns.push_back(position(column));
  for (std::size_t k = 0; k < jacobian.rows.size(); ++k) {
    Block& block = blocks[root(jacobian.columns[k])];
    block.entries.push_back(position(k));
    block.rows += starts_row(k) ? 1 : 0;
  }
  std::erase_if(blocks, [](const Block& block) { return block.columns.empty(); });
  return blocks;
}

/// Blocks of one width as a batch of dense matrices, padded with rows of zeros, and the log weights of the
/// rows.
struct Batch {
  Expr matrices;
  Expr log_weights;
};

Batch batch_of(std::span<const Block> blocks, const graph::Affine& jacobian, Expr log_weights) {
  const std::size_t width = blocks[0].columns.size();
  const std::size_t height = std::ranges::max_element(blocks, {}, &Block::rows)->rows;
  Positions entries(blocks.size() * height * width, position(jacobian.rows.size()));
  Positions rows;
  for (const Block& block : blocks) {
    const std::size_t first = rows.size();
    for (const std::int32_t k : block.entries) {
      if (rows.size() == first || rows.back() != jacobian.rows[k]) rows.push_back(jacobian.rows[k]);
      const auto column =
          std::ranges::lower_bound(block.columns, jacobian.columns[k]) - block.columns.begin();
      entries[(rows.size() - 1) * width + column] = k;
    }
    rows.resize(first + height, rows.back());
  }
  const Expr with_zero[] = {jacobian.coefficients, log_weights->graph->constant(0)};
  return {gather(graph::concat(with_zero), std::move(entries), {blocks.size(), height, width}),
          gather(log_weights, std::move(rows), {blocks.size(), height})};
}

/// The weights are scaled so that the largest row counts 1, which keeps the rest from underflowing.
Determinant determinants_of(const Batch& batch) {
  const auto& [matrices, log_weights] = batch;
  const std::size_t width = matrices->shape.back();
  if (log_weights->op == graph::Op::broadcast) {
    // A weight that all the rows share stands outside, where it leaves a linear model's matrix constant.
    const Expr shared = log_weights->args[0];
    if (shared->varies) {
      Determinant found = determinants_of({matrices, filled(*shared->graph, 0, log_weights->shape)});
      found.terms = found.terms + 0.5 * static_cast<double>(width) * shared;
      return found;
    }
  }
  const Expr log_sizes = log_weights + log(sum_last(square(matrices)));
  if (width == 1) return {0.5 * log_sum_exp_last(log_sizes), matrices->graph->constant(1)};

  const Expr shift = frozen(max_last(log_sizes));
  const Expr scales = exp(0.5 * (log_weights - repeat_after(shift, {log_weights->shape.back()})));
  const Expr weighted = chain(matrices, repeat_after(scales, {width}));
  const Expr information = matmul(weighted, weighted, true);
  const Expr pivots = diagonal(cholesky(information));
  const Expr least = -max_last(-(square(pivots) / diagonal(information)));
  const Expr terms = sum_last(log(pivots)) + 0.5 * static_cast<double>(width) * shift;
  return {select(least > negligible_pivot, terms, -graph::infinity), -max_last(-least), false};
}

}  // namespace

std::variant<Determinant, NoDeterminant> half_log_determinant(std::span<const dist::BatchSquare> squares,
                                                              std::span<const Expr> changes) {
  using Why = NoDeterminant::Why;
  if (squares.empty()) return NoDeterminant{Why::empty_row};
  const double fewest = std::ranges::min(squares, {}, &dist::BatchSquare::copies).copies;
  std::vector<Expr> linear;
  std::vector<Expr> weights;
  for (const dist::BatchSquare& term : squares) {
    linear.push_back(term.change);
    const Expr weight =
        term.log_weight->op == graph::Op::broadcast ? term.log_weight->args[0] : term.log_weight;
    weights.push_back(broadcast(weight + std::log(term.copies / fewest), term.change->shape));
  }
  const auto jacobian = graph::affine_form(graph::concat(linear), changes, most_entries);
  if (!jacobian) return NoDeterminant{Why::moving_index};
  std::size_t width = 0;
  for (const Expr change : changes) width += change->size;

  // Blocks of like size are batched, so that padding at most doubles the work.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Block>> alike;
  std::size_t entries = 0;
  for (Block& block : blocks_of(*jacobian, width)) {
    if (block.rows == 0) return NoDeterminant{Why::empty_row, index(block.columns[0])};
    entries += block.rows * block.columns.size();
    if (entries > most_entries || block.columns.size() > widest_block) return NoDeterminant{Why::too_large};
    alike[{block.columns.size(), std::bit_ceil(block.rows)}].push_back(std::move(block));
  }

  const Expr log_weights = graph::concat(weights);
  Determinant whole{.least_pivot = log_weights->graph->constant(1)};
  std::vector<Expr> terms;
  Positions places;
  for (const auto& [size, blocks] : alike) {
    const Determinant part = determinants_of(batch_of(blocks, *jacobian, log_weights));
    terms.push_back(part.terms);
    for (const Block& block : blocks) places.push_back(block.columns[0]);
    whole.least_pivot = min(whole.least_pivot, part.least_pivot);
    whole.is_diagonal &= part.is_diagonal;
  }
  whole.terms = scatter_add(graph::concat(terms), std::move(places), {width});
  return whole;
}

}  // namespace bmi::model
