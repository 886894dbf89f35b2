#include "target/sums/small_matrices.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "graph/build.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::index;
using graph::Op;

/// The graph grows as the cube of this.
constexpr std::size_t largest_order = 6;

constexpr std::size_t fewest_matrices = 4;
constexpr std::size_t fewest_vectors = 32;

/// What there are many of. A row or a column counts as a matrix.
enum class Many : std::uint8_t { matrices, left_rows, right_columns };

/// Where the entries of many matrices are, within an array.
struct Layout {
  std::size_t count;  ///< 1 if all share the matrix.
  std::size_t rows;
  std::size_t columns;
  std::size_t step;
  std::size_t row_step;
  std::size_t column_step;

  static Layout of(Expr x, bool transposed) {
    const std::size_t height = x->shape[x->shape.size() - 2];
    const std::size_t width = x->shape.back();
    const std::size_t each = height * width;
    return transposed ? Layout{x->size / each, width, height, each, 1, width}
                      : Layout{x->size / each, height, width, each, width, 1};
  }

  Layout by_rows() const { return {rows, 1, columns, row_step, 0, column_step}; }
  Layout by_columns() const { return {columns, rows, 1, column_step, row_step, 0}; }
  Layout by(Many many) const {
    return many == Many::matrices ? *this : many == Many::left_rows ? by_rows() : by_columns();
  }

  bool is_small() const { return std::max(rows, columns) <= largest_order; }
  Stride stride(std::size_t i, std::size_t j) const { return {i * row_step + j * column_step, step, count}; }
};

/// A matrix of strands.
class Entries {
 public:
  explicit Entries(const Layout& layout) : layout_(layout), entries_(layout.rows * layout.columns) {}

  Entries(Expr x, const Layout& layout, Strands& strands) : Entries(layout) {
    for_each([&](std::size_t i, std::size_t j) {
      const Expr values = strands.of(x, layout.stride(i, j)).values;
      (*this)(i, j) = values->size == 1 ? reshape(values, {}) : values;
    });
  }

  std::size_t rows() const { return layout_.rows; }
  std::size_t columns() const { return layout_.columns; }
  Expr& operator()(std::size_t i, std::size_t j) { return entries_[i * columns() + j]; }
  Expr operator()(std::size_t i, std::size_t j) const { return entries_[i * columns() + j]; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < rows(); ++i) {
      for (std::size_t j = 0; j < columns(); ++j) visit(i, j);
    }
  }

  /// A later strand of this array is one of these again, so it is made only if something needs it whole.
  Expr joined(const Shape& shape) const {
    std::vector<Expr> parts;
    Positions positions(size_of(shape));
    for_each([&](std::size_t i, std::size_t j) {
      const auto [first, step, count] = layout_.stride(i, j);
      for (std::size_t k = 0; k < count; ++k)
        positions[first + k * step] = graph::position(parts.size() * count + k);
      parts.push_back(broadcast((*this)(i, j), {count}));
    });
    return gather(concat(parts), std::move(positions), shape);
  }

 private:
  Layout layout_;
  std::vector<Expr> entries_;
};

// Products are chains, which lets the zeros of a triangle drop out.

void multiply(Entries& out, const Entries& a, const Entries& b) {
  out.for_each([&](std::size_t i, std::size_t j) {
    out(i, j) = chain(a(i, 0), b(0, j));
    for (std::size_t k = 1; k < a.columns(); ++k) out(i, j) = out(i, j) + chain(a(i, k), b(k, j));
  });
}

void substitute(Entries& out, const Entries& triangle, bool is_upper, const Entries& b) {
  const auto row = [&](std::size_t done) { return is_upper ? out.rows() - 1 - done : done; };
  out.for_each([&](std::size_t done, std::size_t j) {
    const std::size_t i = row(done);
    Expr rest = b(i, j);
    for (std::size_t k = 0; k < done; ++k) rest = rest - chain(triangle(i, row(k)), out(row(k), j));
    out(i, j) = rest / triangle(i, i);
  });
}

void factor(Entries& out, const Entries& a) {
  const Expr zero = a(0, 0)->graph->constant(0);
  Expr pivot;
  Expr pivots = zero;
  out.for_each([&](std::size_t i, std::size_t j) {
    out(i, j) = zero;
    if (j > i) return;
    Expr rest = a(i, j);
    for (std::size_t k = 0; k < j; ++k)
      rest = rest - (i == j ? square(out(i, k)) : chain(out(i, k), out(j, k)));
    out(i, j) = i == j ? sqrt(rest) : rest / out(j, j);
    if (i == j) pivots = pivots + (pivot = rest);
  });
  // A pivot that is not positive spoils the last, and one that is infinite spoils the sum.
  const Expr is_definite = logical_and(pivot > 0, pivots < graph::infinity);
  out.for_each([&](std::size_t i, std::size_t j) {
    if (j <= i) out(i, j) = select(is_definite, out(i, j), NAN);
  });
}

std::optional<Many> many_of(Expr x, const Layout& out) {
  if (out.count >= fewest_matrices) return Many::matrices;
  if (out.count > 1 || x->op == Op::cholesky) return {};
  // The executor has its own products with a long matrix that is known.
  if (out.columns >= fewest_vectors && (x->op != Op::matmul || x->args[1]->varies))
    return Many::right_columns;
  if (out.rows >= fewest_vectors && x->op == Op::matmul && x->args[0]->varies) return Many::left_rows;
  return {};
}

/// A linear scan that does the same within each of many short rows, as a `cumsum` of them does.
Expr scanned_by_columns(Expr x, Strands& strands) {
  constexpr std::size_t longest_row = 16;
  const std::size_t width = x->shape.empty() ? 1 : x->shape.back();
  const std::size_t rows = x->size / width;
  const std::size_t each = x->args[1]->size / rows;
  if (rows < fewest_vectors || width > longest_row || each * rows != x->args[1]->size) return {};
  for (const Positions& places : {std::cref(*x->positions), std::cref(*x->columns)}) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      if (index(places[k]) != k / each * width + index(places[k % each]) % width) return {};
    }
  }
  Entries out(x->args[0], {rows, 1, width, width, 0, 1}, strands);
  for (std::size_t k = 0; k < each; ++k) {
    Expr& written = out(0, index((*x->positions)[k]));
    written =
        written + chain(strands.of(x->args[1], {k, each, rows}).values, out(0, index((*x->columns)[k])));
  }
  return out.joined(x->shape);
}

}  // namespace

Expr by_entries(Expr x, Strands& strands) {
  if (x->op == Op::linear_scan) return scanned_by_columns(x, strands);
  if (x->op != Op::matmul && x->op != Op::solve_lower && x->op != Op::cholesky) return {};
  const std::optional<Many> many = many_of(x, Layout::of(x, false));
  if (!many) return {};
  Layout left = Layout::of(x->args.front(), x->transpose_left);
  Layout right = Layout::of(x->args.back(), x->transpose_right);
  if (many == Many::left_rows) left = left.by_rows();
  if (many == Many::right_columns) right = right.by_columns();
  if (!left.is_small() || !right.is_small()) return {};

  Entries out(Layout::of(x, false).by(*many));
  const Entries a(x->args.front(), left, strands);
  if (x->op == Op::cholesky) {
    factor(out, a);
  } else if (x->op == Op::matmul) {
    multiply(out, a, {x->args.back(), right, strands});
  } else {
    substitute(out, a, x->transpose_left, {x->args.back(), right, strands});
  }
  return out.joined(x->shape);
}

}  // namespace bmi::target
