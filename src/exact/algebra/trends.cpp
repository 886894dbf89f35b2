#include "exact/algebra/trends.hpp"

namespace bmi::exact {
namespace {

using Kind = Trend::Kind;
using math::Fn;

constexpr Trend other{.kind = Kind::other};

/// -1 or 1, or 0 if it is not known.
int sign_of(const Trend& a, Expr node) {
  if (a.kind == Kind::constant) return (a.value > 0) - (a.value < 0);
  return node->range.lower >= 0 ? 1 : node->range.upper <= 0 ? -1 : 0;
}

/// The part that `a` plays in a function whose slope in it has this sign.
Trend through(Trend a, int slope) {
  if (!a.is_monotone() || slope > 0) return a;
  if (slope == 0) return other;
  a.kind = a.kind == Kind::rising ? Kind::falling : Kind::rising;
  return a;
}

}  // namespace

Trend TrendRules::add(const Trend& a, const Trend& b) {
  if (a.kind == Kind::constant) return b.kind == Kind::constant ? constant(a.value + b.value) : b;
  return b.kind == Kind::constant || (a.kind == b.kind && a.column == b.column) ? a : other;
}

Trend TrendRules::apply(Expr node, const std::array<Trend, 3>& operands) {
  const auto& [a, b, c] = operands;
  if (std::ranges::all_of(operands, [](const Trend& x) { return x.kind == Kind::constant; })) {
    return constant(math::function(node->fn).apply(a.value, b.value, c.value));
  }
  const int sign_a = sign_of(a, node->args.front());
  const int sign_b = sign_of(b, node->args.back());
  switch (node->fn) {
    case Fn::add: return add(a, b);
    case Fn::subtract: return add(a, through(b, -1));
    case Fn::multiply:
    case Fn::chain: return add(through(a, sign_b), through(b, sign_a));
    case Fn::divide: return sign_b == 0 ? other : add(through(a, sign_b), through(b, -sign_a));
    case Fn::square:
    case Fn::abs: return through(a, sign_a);
    case Fn::pow:
      if (sign_a <= 0) return other;
      if (b.kind == Kind::constant) return through(a, sign_b);
      return a.kind == Kind::constant ? through(b, (a.value > 1) - (a.value < 1)) : other;
    case Fn::select: return a.kind != Kind::constant ? other : a.value != 0 ? b : c;
    case Fn::negate:
    case Fn::acos:
    case Fn::log1mexp: return through(a, -1);
    case Fn::sqrt:
    case Fn::exp:
    case Fn::expm1:
    case Fn::log:
    case Fn::log1p:
    case Fn::log2:
    case Fn::log10:
    case Fn::asin:
    case Fn::atan:
    case Fn::tanh:
    case Fn::logit:
    case Fn::inv_logit:
    case Fn::softplus:
    case Fn::erf:
    case Fn::probit:
    case Fn::inv_probit:
    case Fn::log_inv_probit: return a;
    default: return other;
  }
}

}  // namespace bmi::exact
