#include "target/sums/groups.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "graph/rewrite.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using math::Fn;

/// Deeper than any density's formula; it bounds the work on a `factor` whose terms share nodes.
constexpr int max_depth = 8;

bool is_sum(Expr x) { return is_call(x, Fn::add) || is_call(x, Fn::subtract) || is_call(x, Fn::negate); }
bool is_plain(Expr x) { return !x->varies || is_scalar(x); }

/// Which operand of `x` is multiplied or divided by one that is known or is a scalar.
std::optional<std::size_t> scaled_operand(Expr x) {
  const bool is_product = is_call(x, Fn::multiply) || is_call(x, Fn::chain);
  if ((is_product || is_call(x, Fn::divide)) && is_plain(x->args[1])) return 0;
  if (is_product && is_plain(x->args[0])) return 1;
  return {};
}

bool is_combination(Expr x, int depth) {
  if (is_plain(x) || is_by_groups(x)) return true;
  if (depth == max_depth) return false;
  if (const auto scaled = scaled_operand(x)) return is_combination(x->args[*scaled], depth + 1);
  return is_sum(x) && std::ranges::all_of(x->args, [&](Expr arg) { return is_combination(arg, depth + 1); });
}

/// Products are chains, so that a group with no rows adds nothing, whatever it holds.
Expr weighted_sum(Expr x, Expr weights) {
  if (is_scalar(x)) return chain(sum(weights), x);
  if (!x->varies) return sum(chain(weights, x));
  if (is_by_groups(x)) {
    const Expr shared = flatten(x->args[0]);
    return sum(chain(scatter_add_shared(weights, x->positions, shared->shape), shared));
  }
  std::vector<Expr> args = x->args;
  if (const auto scaled = scaled_operand(x)) {
    const Expr factor = args[1 - *scaled];
    if (!is_scalar(factor))
      return weighted_sum(args[*scaled], chain(weights, x->fn == Fn::divide ? 1 / factor : factor));
    args[*scaled] = weighted_sum(args[*scaled], weights);
  } else {
    for (Expr& arg : args) arg = weighted_sum(arg, weights);
  }
  return graph::apply(x->fn, args);
}

}  // namespace

Expr sum_by_groups(Expr x) {
  if (x->size < graph::many_rows || !is_combination(x, 0)) return {};
  return weighted_sum(x, filled(*x->graph, 1, x->shape));
}

}  // namespace bmi::target
