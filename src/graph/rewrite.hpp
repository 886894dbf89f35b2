#pragma once

#include <functional>

#include "graph/expr.hpp"

// Rewrites that the simplifier leaves alone, since those who match on a graph need it as it was written.

namespace bmi::graph {

/// With fewer rows than this, less work on each does not repay more passes over them.
inline constexpr std::size_t many_rows = 64;

/// Offers `rule` each varying array, after its arguments, and puts what it gives in its place. It gives an
/// empty expression to decline.
std::vector<Expr> rewrite(std::span<const Expr> roots, const std::function<Expr(Expr)>& rule);

/// Whether `x` is a gather that uses each element of its source twice or more, on average.
bool is_by_groups(Expr x);

/// f(a[g], b[g], s) = f(a, b, s)[g], so that what the rows of a group share is computed once. Groups that
/// cross in few cells count as one.
std::vector<Expr> with_gathers_last(std::span<const Expr> roots);

}  // namespace bmi::graph
