#include "exact/algebra/forms.hpp"

#include <cmath>

namespace bmi::exact {
namespace {

using Kind = Form::Kind;
using math::Fn;

constexpr Form other{.kind = Kind::other};

/// How far rounding may part two coefficients that the algebra makes equal.
constexpr double rounding = 16 * math::epsilon;

Form tidied(Form a) {
  // (x^(1 / k))^k is x, though the product of those exponents may miss 1 in its last digit.
  const double round_exponent = std::round(2 * a.exponent) / 2;
  if (std::abs(a.exponent - round_exponent) <= rounding * std::abs(a.exponent)) a.exponent = round_exponent;
  const bool varies = a.factor != 0 || a.complement != 0;
  if (a.kind == Kind::other || (varies && a.exponent != 0)) return a;
  return FormRules::constant(a.offset + a.factor);
}

Form product(const Form& a, const Form& b) {
  if (a.kind == Kind::constant) return FormRules::scaled(b, a.offset);
  if (b.kind == Kind::constant) return FormRules::scaled(a, b.offset);
  if (a.kind != Kind::power || b.kind != Kind::power || a.column != b.column) return other;
  if (!b.is_monomial()) return a.is_monomial() ? product(b, a) : other;
  const auto term = [&](double factor, double exponent) {
    return tidied({.kind = Kind::power,
                   .column = a.column,
                   .factor = factor * b.factor,
                   .exponent = exponent + b.exponent});
  };
  return FormRules::add(term(a.offset, 0), term(a.factor, a.exponent));
}

Form exponential(const Form& a) {
  if (a.kind != Kind::logarithm || a.complement != 0) return other;
  return tidied(
      {.kind = Kind::power, .column = a.column, .factor = std::exp(a.offset), .exponent = a.factor});
}

/// log(1 + odds) = -log(1 - x), and log(1 + 1 / odds) = -log(x).
Form softplus(const Form& a) {
  const bool is_log_odds = a.kind == Kind::logarithm && std::abs(a.offset) <= rounding &&
                           std::abs(a.factor) == 1 && a.complement == -a.factor;
  if (!is_log_odds) return other;
  return {.kind = Kind::logarithm,
          .column = a.column,
          .factor = std::min(a.factor, 0.0),
          .complement = std::min(a.complement, 0.0)};
}

}  // namespace

bool FormRules::follows(Fn fn) {
  constexpr std::array followed{Fn::add,    Fn::subtract, Fn::multiply, Fn::chain,   Fn::divide, Fn::negate,
                                Fn::square, Fn::sqrt,     Fn::pow,      Fn::abs,     Fn::select, Fn::exp,
                                Fn::log,    Fn::log1p,    Fn::logit,    Fn::softplus};
  return std::ranges::find(followed, fn) != followed.end();
}

Form FormRules::apply(Expr node, const std::array<Form, 3>& operands) const {
  const auto& [a, b, c] = operands;
  if (node->fn == Fn::select) return a.kind != Kind::constant ? other : a.offset != 0 ? b : c;
  if (a.kind == Kind::constant && b.kind == Kind::constant) {
    return constant(math::function(node->fn).apply(a.offset, b.offset, 0));
  }
  switch (node->fn) {
    case Fn::add: return add(a, b);
    case Fn::subtract: return add(a, scaled(b, -1));
    case Fn::multiply:
    case Fn::chain:
      // Bounds are read from a power as if it were monotone, which x × x is not across 0.
      return a.kind == Kind::power && b.kind == Kind::power && !is_never_negative(a.column) ? other
                                                                                            : product(a, b);
    case Fn::divide: return product(a, raised(b, -1));
    case Fn::negate: return scaled(a, -1);
    case Fn::square: return raised(a, 2);
    case Fn::sqrt: return raised(a, 0.5);
    case Fn::pow: return b.kind == Kind::constant ? raised(a, b.offset) : other;
    case Fn::abs:
      return a.is_monomial() && is_never_negative(a.column) ? scaled(a, std::copysign(1, a.factor)) : other;
    case Fn::exp: return exponential(a);
    case Fn::log: return log_of_size(a);
    case Fn::log1p: return log_of_size(add(a, constant(1)));
    case Fn::logit: return add(log_of_size(a), scaled(log_of_size(add(a, constant(-1))), -1));
    case Fn::softplus: return softplus(a);
    default: return other;
  }
}

Form FormRules::add(const Form& a, const Form& b) {
  if (a.kind == Kind::constant && b.kind != Kind::constant) return add(b, a);
  const bool alike = a.kind == b.kind && a.column == b.column && a.exponent == b.exponent;
  if (b.kind != Kind::constant && !alike) return other;
  return tidied(
      {a.kind, a.column, a.offset + b.offset, a.factor + b.factor, a.exponent, a.complement + b.complement});
}

Form FormRules::scaled(Form a, double by) {
  if (by == 0) return constant(0);
  for (double* part : {&a.offset, &a.factor, &a.complement}) *part = *part == 0 ? 0 : *part * by;
  return a;
}

Form FormRules::raised(const Form& a, double exponent) const {
  if (a.kind == Kind::constant) return constant(std::pow(a.offset, exponent));
  if (!a.is_monomial() || !is_never_negative(a.column)) return other;
  return tidied({.kind = Kind::power,
                 .column = a.column,
                 .factor = std::pow(a.factor, exponent),
                 .exponent = a.exponent * exponent});
}

Form FormRules::log_of_size(const Form& a) const {
  if (a.kind == Kind::constant) return constant(std::log(std::abs(a.offset)));
  if (a.kind != Kind::power || !is_never_negative(a.column)) return other;
  Form result{.kind = Kind::logarithm, .column = a.column, .offset = std::log(std::abs(a.factor))};
  if (a.is_monomial()) {
    result.factor = a.exponent;
    return result;
  }
  // What is left is a multiple of 1 - x, or of 1 / x - 1.
  const bool vanishes_at_one = std::abs(a.offset + a.factor) <= rounding * std::abs(a.factor);
  if (!vanishes_at_one || std::abs(a.exponent) != 1 || kernels_[a.column].upper > 1) return other;
  result.factor = std::min(a.exponent, 0.0);
  result.complement = 1;
  return result;
}

}  // namespace bmi::exact
