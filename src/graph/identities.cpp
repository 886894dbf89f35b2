#include <cmath>

#include "graph/build.hpp"
#include "graph/simplify.hpp"

namespace bmi::graph {
namespace {

using math::Fn;

/// x, if `y` is fn(x).
Expr inside(Expr y, Fn fn) { return is_call(y, fn) ? y->args[0] : Expr(); }

Expr either_way(Expr (*rule)(Expr, Expr), Expr a, Expr b) {
  const Expr result = rule(a, b);
  return result ? result : rule(b, a);
}

Expr number(Expr neighbour, double value) { return neighbour->graph->constant(value); }

bool always_true(Expr x) { return x->range.lower > 0 || x->range.upper < 0; }
bool always_false(Expr x) { return x->range.within(0, 0); }
Expr as_condition(Expr x) { return x->range.is_condition() ? x : not_equal(x, 0.0); }

Expr decided(Expr neighbour, bool holds, bool fails) {
  return holds || fails ? number(neighbour, holds ? 1 : 0) : Expr();
}

Expr of_sum(Expr a, Expr b) {
  if (is_number(b, 0)) return a;
  if (const Expr x = inside(b, Fn::negate)) return a - x;
  return {};
}

Expr of_difference(Expr a, Expr b) {
  if (is_number(b, 0)) return a;
  if (is_number(a, 0)) return -b;
  if (const Expr x = inside(b, Fn::negate)) return a + x;
  return {};
}

/// Cancels two minus signs, or moves one from an array to a scalar or a number.
Expr of_signs(Fn fn, Expr a, Expr b) {
  const auto absorbs = [](Expr x, Expr negated) {
    return is_call(x, Fn::negate) || (is_scalar(x) && (x->op == Op::constant || !is_scalar(negated)));
  };
  if ((is_call(a, Fn::negate) && absorbs(b, a)) || (is_call(b, Fn::negate) && absorbs(a, b))) {
    return apply(fn, {-a, -b});
  }
  return {};
}

Expr of_product(Expr a, Expr b) {
  if (is_number(b, 1)) return a;
  if (is_number(b, -1)) return -a;
  if (is_number(b, 0) && a->range.is_finite()) return b;
  return of_signs(Fn::multiply, a, b);
}

Expr of_chain(Expr a, Expr b) {
  const std::optional<double> factor = uniform_value(b);
  if (factor == 0.0) return b;
  if (factor && std::isfinite(*factor)) return a * b;
  return of_signs(Fn::chain, a, b);
}

Expr of_quotient(Expr a, Expr b) {
  if (is_number(b, 1)) return a;
  if (is_number(b, -1)) return -a;
  if (is_number(a, 0) && always_true(b)) return a;
  return of_signs(Fn::divide, a, b);
}

Expr of_power(Expr base, Expr exponent) {
  if (is_number(exponent, 0)) return number(base, 1);
  if (is_number(exponent, 1)) return base;
  if (is_number(exponent, 2)) return square(base);
  if (is_number(exponent, 0.5)) return sqrt(base);
  if (is_number(exponent, -1)) return 1.0 / base;
  return {};
}

Expr of_square(Expr a) {
  if (is_call(a, Fn::negate) || is_call(a, Fn::abs)) return square(a->args[0]);
  const Expr x = inside(a, Fn::sqrt);
  return x && x->range.lower >= 0 ? x : Expr();
}

Expr of_abs(Expr a) {
  if (a->range.lower >= 0) return a;
  if (a->range.upper <= 0) return -a;
  return is_call(a, Fn::negate) ? abs(a->args[0]) : Expr();
}

Expr lesser(Expr a, Expr b) { return a == b || a->range.upper <= b->range.lower ? a : Expr(); }
Expr greater(Expr a, Expr b) { return a == b || a->range.lower >= b->range.upper ? a : Expr(); }

bool apart(Expr a, Expr b) { return a->range.upper < b->range.lower || b->range.upper < a->range.lower; }

Expr of_and(Expr a, Expr b) {
  if (always_false(b)) return number(b, 0);
  return a == b || always_true(b) ? as_condition(a) : Expr();
}

Expr of_or(Expr a, Expr b) {
  if (always_true(b)) return number(b, 1);
  return a == b || always_false(b) ? as_condition(a) : Expr();
}

Expr of_not(Expr a) {
  if (const Expr x = inside(a, Fn::logical_not)) return as_condition(x);
  return decided(a, always_false(a), always_true(a));
}

Expr of_select(Expr condition, Expr a, Expr b) {
  if (a == b || always_true(condition)) return a;
  if (always_false(condition)) return b;
  if (const Expr x = inside(condition, Fn::logical_not)) return select(x, b, a);
  return {};
}

Expr of_xlogy(Expr a, Expr b) {
  if (is_number(a, 0)) return a;
  // Take the logarithm of each distinct value once, and that of data before the first run.
  const bool repeats = is_scalar(b) ? !is_scalar(a) : b->op == Op::gather && b->args[0]->size < b->size;
  return repeats || uniform_value(a) || (a->varies && !b->varies) ? chain(a, log(b)) : Expr();
}

/// x, if `y` is inverse(x) and x is proven to be in the domain of `inverse`.
Expr undone(Expr y, Fn inverse, double lower, double upper) {
  const Expr x = inside(y, inverse);
  return x && x->range.within(lower, upper) ? x : Expr();
}

}  // namespace

Expr by_identity(Fn fn, std::span<const Expr> operands) {
  const Expr a = operands[0];
  const Expr b = operands.size() > 1 ? operands[1] : Expr();
  switch (fn) {
    case Fn::add: return either_way(of_sum, a, b);
    case Fn::subtract: return of_difference(a, b);
    case Fn::multiply: return either_way(of_product, a, b);
    case Fn::chain: return either_way(of_chain, a, b);
    case Fn::divide: return of_quotient(a, b);
    case Fn::negate: return inside(a, Fn::negate);
    case Fn::pow: return of_power(a, b);
    case Fn::square: return of_square(a);
    case Fn::sqrt: return is_call(a, Fn::square) ? abs(a->args[0]) : Expr();
    case Fn::abs: return of_abs(a);
    case Fn::min: return either_way(lesser, a, b);
    case Fn::max: return either_way(greater, a, b);
    case Fn::floor:
    case Fn::ceil:
    case Fn::round: return a->range.whole ? a : Expr();
    case Fn::frozen: return a->op == Op::constant || is_call(a, Fn::frozen) ? a : Expr();
    case Fn::less: return decided(a, a->range.upper < b->range.lower, a->range.lower >= b->range.upper);
    case Fn::less_equal: return decided(a, a->range.upper <= b->range.lower, a->range.lower > b->range.upper);
    case Fn::equal: return decided(a, false, apart(a, b));
    case Fn::not_equal: return decided(a, apart(a, b), false);
    case Fn::logical_and: return either_way(of_and, a, b);
    case Fn::logical_or: return either_way(of_or, a, b);
    case Fn::logical_not: return of_not(a);
    case Fn::select: return of_select(a, b, operands[2]);
    case Fn::xlogy: return of_xlogy(a, b);
    case Fn::exp: return undone(a, Fn::log, 0, infinity);
    case Fn::inv_logit: return undone(a, Fn::logit, 0, 1);
    default: return {};
  }
}

}  // namespace bmi::graph
