#include <algorithm>

#include "exact/algebra/terms.hpp"
#include "graph/ops.hpp"

namespace bmi::exact {
namespace {

using graph::Op;

/// The positive definite unknown whose matrices `x` holds, whole and unturned; empty if there is none.
Expr matrix_source(Expr x, const Unknowns& unknowns) {
  const Expr source = x->op == Op::gather || x->op == Op::reshape ? x->args[0] : x;
  if (source->op != Op::input || source->shape.size() < 2 || source->shape.back() != x->shape.back())
    return {};
  const dist::Support support = dist::support(*x->graph, unknowns.site_of(source).distribution);
  if (support.kind != dist::Support::Kind::positive_definite) return {};
  if (x->op != Op::gather) return source;
  const std::size_t size = x->shape.back() * x->shape.back();
  const auto place = [&](std::size_t i) { return static_cast<std::size_t>((*x->positions)[i]); };
  for (std::size_t i = 0; i < x->size; ++i) {
    if (place(i) != place(i - i % size) / size * size + i % size) return {};
  }
  return source;
}

/// The same for the Cholesky factors of those matrices.
Expr factor_source(Expr factor, const Unknowns& unknowns) {
  return factor->op == Op::cholesky ? matrix_source(factor->args[0], unknowns) : Expr();
}

/// Whether each matrix has one weight, on its diagonal alone or everywhere.
bool is_even(Expr node, const Weights& weights, bool diagonal_only) {
  const std::size_t width = node->shape.back();
  const std::size_t size = width * node->shape[node->shape.size() - 2];
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const bool counts = !diagonal_only || i % size / width == i % width;
    if (weights[i] != (counts ? weights[i - i % size] : 0)) return false;
  }
  return true;
}

/// Adds weight × the square of `factor` applied to each column of `vectors`, if they are affine.
bool file_vector_squares(Expr factor, Expr vectors, const Weights& weights, const Unknowns& unknowns,
                         MatrixTerms& terms) {
  const std::optional<LinearRows> rows = unknowns.linear_rows(vectors);
  if (!rows || std::ranges::any_of(weights, [](double weight) { return weight > 0; })) return false;
  const Expr matrices = factor->args[0];
  const std::size_t size = matrices->shape.back();
  const std::size_t count = vectors->shape.back();
  for (std::size_t member = 0; member < vectors->size / (size * count); ++member) {
    const std::size_t start = member * size * count;
    if (weights[start] == 0) continue;
    const std::size_t matrix =
        matrices->op == Op::gather
            ? static_cast<std::size_t>((*matrices->positions)[member * size * size]) / (size * size)
            : member;
    VectorSquares& squares = terms.squares[matrix];
    for (std::size_t column = 0; column < count; ++column) {
      squares.precisions.push_back(-2 * weights[start]);
      for (std::size_t row = start + column; row < start + size * count; row += count)
        squares.rows.add(rows->offset(row), rows->entries(row));
    }
  }
  return true;
}

/// A small matrix with the same sum as the squares of AB, where B is known and wide: ‖AB‖² = Σ (ABBᵀ ∘ A).
Expr squares_by_scatter(Expr product) {
  const auto apply = [&](Expr b) {
    const Expr a = product->args[0];
    return product->op == Op::solve_lower ? solve_lower(a, b) : matmul(a, b, true);
  };
  const Expr scatter = matmul(product->args[1], product->args[1], false, true);
  return apply(scatter) * apply(triangle(scatter, 0, 1));
}

}  // namespace

// With S = LLᵀ and B known: Σ log Lᵢᵢ = log |S| / 2, ‖L⁻¹B‖² = tr(BBᵀS⁻¹), and ‖LᵀB‖² and ‖B⁻¹L‖² are linear
// in S.
bool file_matrix_term(Expr node, Use use, const Weights& weights, const Unknowns& unknowns,
                      Statistics& statistics) {
  Expr source;
  bool of_inverse = false;
  bool has_unknown_mean = false;
  if (use == Use::logarithm) {
    source = factor_source(node, unknowns);
  } else if (use == Use::square && (node->op == Op::solve_lower || node->op == Op::matmul)) {
    const Expr a = node->args[0];
    const Expr b = node->args[1];
    of_inverse = node->op == Op::solve_lower && a->varies;
    has_unknown_mean = a->varies && b->varies;
    if (node->transpose_left != of_inverse && !(has_unknown_mean && node->transpose_right))
      source = factor_source(a, unknowns);
    if (!a->varies && !node->transpose_right) source = factor_source(b, unknowns);
  }
  if (!source || !is_even(node, weights, use == Use::logarithm)) return false;

  MatrixTerms& terms = statistics.matrices[unknowns.first_column(source)];
  const bool is_uniform = !weights.empty() && std::ranges::count(weights, weights[0]) == std::ssize(weights);
  const Expr weight =
      is_uniform ? node->graph->constant(weights[0]) : node->graph->constant(node->shape, weights);
  if (use == Use::logarithm) {
    terms.determinants.push_back(chain(weight, log(node)));
    return true;
  }
  if (!(terms.traces.empty() && terms.squares.empty()) && terms.of_inverse != of_inverse) return false;
  terms.of_inverse = of_inverse;
  if (has_unknown_mean) return file_vector_squares(node->args[0], node->args[1], weights, unknowns, terms);
  const bool has_many_vectors = node->args[0]->varies && !node->transpose_right && node->shape.size() == 2 &&
                                node->shape[1] > node->shape[0];
  terms.traces.push_back(weight * (has_many_vectors ? squares_by_scatter(node) : square(node)));
  return true;
}

}  // namespace bmi::exact
