#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/diagnostic.hpp"
#include "graph/rules.hpp"

// A range says nothing of NaN, so any operand may be one. That is why a comparison can be proven false but
// never true. An infinity counts as whole.

namespace bmi::graph {
namespace {

using math::Fn;

constexpr Range anything;
constexpr Range non_negative{0, infinity};
constexpr Range non_positive{-infinity, 0};
constexpr Range unit{0, 1};
constexpr Range signed_unit{-1, 1};
constexpr Range condition{0, 1, true};
constexpr Range always{1, 1, true};
constexpr Range never{0, 0, true};

/// Far more than a function that is not correctly rounded can be out by, in scalar or in vector code.
constexpr double relative_slack = 1e-12;
constexpr double underflow_slack = 1e-300;
constexpr double half_turn = std::numbers::pi * (1 + relative_slack);

Range clamped(Range a, Range to) {
  return {std::clamp(a.lower, to.lower, to.upper), std::clamp(a.upper, to.lower, to.upper)};
}

Range negated(Range a) { return {-a.upper, -a.lower, a.whole}; }

Range magnitude(Range a) {
  return {std::max({0.0, a.lower, -a.upper}), std::max(-a.lower, a.upper), a.whole};
}

bool excludes_zero(Range a) { return a.lower > 0 || a.upper < 0; }
bool disjoint(Range a, Range b) { return a.upper < b.lower || b.upper < a.lower; }

Range sum_range(Range a, Range b) {
  // `fmax` and `fmin` turn the NaN of opposite infinities into no bound.
  return {std::fmax(a.lower + b.lower, -infinity), std::fmin(a.upper + b.upper, infinity),
          a.whole && b.whole};
}

/// For a function that is monotone in each operand. A corner such as 0 × ∞ counts as 0, since its
/// neighbours supply the other limit.
Range over_corners(Fn fn, Range a, Range b) {
  Range result{infinity, -infinity};
  for (const double x : {a.lower, a.upper}) {
    for (const double y : {b.lower, b.upper}) {
      const double value = math::function(fn).apply(x, y, 0);
      result = hull(result, std::isnan(value) ? Range{0, 0} : Range{value, value});
    }
  }
  return result;
}

Range product_range(Range a, Range b) {
  Range result = over_corners(Fn::multiply, a, b);
  result.whole = a.whole && b.whole;
  return result;
}

/// A divisor that is never negative is taken not to be -0, or no ratio of scales would have a sign.
Range quotient_range(Range a, Range b) {
  if (b.lower >= 0 && b.upper > 0) return over_corners(Fn::divide, a, {std::abs(b.lower), b.upper});
  return b.upper < 0 ? over_corners(Fn::divide, a, b) : anything;
}

/// Moves a computed bound up (+1) or down (-1) to allow for rounding, but not across 0.
double loosened(double bound, double direction) {
  if (std::abs(bound) < underflow_slack) return bound * direction > 0 ? direction * underflow_slack : 0;
  if (std::isinf(bound) && bound * direction < 0) return std::copysign(1 / underflow_slack, bound);
  return bound + direction * relative_slack * std::abs(bound);
}

Range power_range(Range a, Range b) {
  const bool fixed = b.lower == b.upper;
  if (fixed && b.lower > 0 && std::fmod(b.lower, 2) == 1) {
    return {loosened(std::pow(a.lower, b.lower), -1), loosened(std::pow(a.upper, b.lower), 1)};
  }
  const bool may_be_odd = !fixed || std::fmod(b.lower, 2) == -1;
  if (a.lower < 0 && may_be_odd) return anything;
  const Range base = magnitude(a);
  const Range ends = over_corners(Fn::pow, {std::abs(base.lower), std::abs(base.upper)}, b);
  const bool shrinks = (base.upper <= 1 && b.lower >= 0) || (base.lower >= 1 && b.upper <= 0);
  return clamped({loosened(ends.lower, -1), loosened(ends.upper, 1)}, shrinks ? unit : non_negative);
}

double evaluate(Fn fn, double x) { return math::function(fn).apply(x, 0, 0); }

/// For an increasing function that is correctly rounded.
Range exactly_increasing(Fn fn, Range a, bool whole) {
  return {evaluate(fn, a.lower), evaluate(fn, a.upper), whole};
}

double bound_at(Fn fn, double x, double direction) {
  const double value = evaluate(fn, x);
  const bool exact = x == 0 && value == std::floor(value);  // As exp(0) is, everywhere.
  return exact ? value : loosened(value, direction);
}

Range increasing(Fn fn, Range a, Range domain, Range image) {
  a = clamped(a, domain);
  return clamped({bound_at(fn, a.lower, -1), bound_at(fn, a.upper, 1)}, image);
}

Range decreasing(Fn fn, Range a, Range domain, Range image) {
  a = clamped(a, domain);
  return clamped({bound_at(fn, a.upper, -1), bound_at(fn, a.lower, 1)}, image);
}

Range log_range(Range a) { return increasing(Fn::log, a, non_negative, anything); }

}  // namespace

Range range_of(Fn fn, std::span<const Range> operands) {
  const Range a = operands[0];
  const Range b = operands.size() > 1 ? operands[1] : anything;
  const Range c = operands.size() > 2 ? operands[2] : anything;
  const bool whole = a.whole && b.whole;
  switch (fn) {
    case Fn::add: return sum_range(a, b);
    case Fn::subtract: return sum_range(a, negated(b));
    case Fn::multiply:
    case Fn::chain: return product_range(a, b);
    case Fn::divide: return quotient_range(a, b);
    case Fn::negate: return negated(a);
    case Fn::square: return product_range(magnitude(a), magnitude(a));
    case Fn::sqrt: return exactly_increasing(fn, clamped(a, non_negative), false);
    case Fn::pow: return power_range(a, b);
    case Fn::abs: return magnitude(a);
    case Fn::min: return {std::min(a.lower, b.lower), std::min(a.upper, b.upper), whole};
    case Fn::max: return {std::max(a.lower, b.lower), std::max(a.upper, b.upper), whole};
    case Fn::sign:
    case Fn::floor:
    case Fn::ceil:
    case Fn::round: return exactly_increasing(fn, a, true);
    case Fn::frozen: return a;

    case Fn::less: return a.lower >= b.upper ? never : condition;
    case Fn::less_equal: return a.lower > b.upper ? never : condition;
    case Fn::equal: return disjoint(a, b) ? never : condition;
    case Fn::not_equal: return disjoint(a, b) ? always : condition;
    case Fn::logical_and: return excludes_zero(a) && excludes_zero(b) ? always : condition;
    case Fn::logical_or: return excludes_zero(a) || excludes_zero(b) ? always : condition;
    case Fn::logical_not: return excludes_zero(a) ? never : condition;
    case Fn::select: return excludes_zero(a) ? b : hull(b, c);

    case Fn::exp:
    case Fn::softplus:
    case Fn::normal_hazard: return increasing(fn, a, anything, non_negative);
    case Fn::expm1: return increasing(fn, a, anything, {-1, infinity});
    case Fn::log: return log_range(a);
    case Fn::log2:
    case Fn::log10: return increasing(fn, a, non_negative, anything);
    case Fn::log1p: return increasing(fn, a, {-1, infinity}, anything);
    case Fn::sin:
    case Fn::cos: return signed_unit;
    case Fn::asin: return increasing(fn, a, signed_unit, anything);
    case Fn::acos: return decreasing(fn, a, signed_unit, non_negative);
    case Fn::atan: return increasing(fn, a, anything, anything);
    case Fn::atan2: return {-half_turn, half_turn};
    case Fn::tanh:
    case Fn::erf: return increasing(fn, a, anything, signed_unit);
    case Fn::logit:
    case Fn::probit: return increasing(fn, a, unit, anything);
    case Fn::inv_logit:
    case Fn::inv_probit: return increasing(fn, a, anything, unit);
    case Fn::log_inv_probit: return increasing(fn, a, anything, non_positive);
    case Fn::log1mexp: return decreasing(fn, a, non_positive, non_positive);
    case Fn::log_add_exp: return {std::max(a.lower, b.lower), std::max(a.upper, b.upper) + 1};
    case Fn::log_diff_exp: return {-infinity, a.upper};
    case Fn::xlogy: return product_range(a, log_range(b));

    case Fn::deviance:
    case Fn::stirling_error:
    case Fn::gamma_quantile:
    case Fn::log_gamma_p_dx:
    case Fn::log_beta_inc_dx: return non_negative;
    case Fn::log_bessel_i0e:
    case Fn::log_bessel_i0e_dx:
    case Fn::log_gamma_p:
    case Fn::log_gamma_q:
    case Fn::log_gamma_q_dx:
    case Fn::log_beta_inc:
    case Fn::log_skew_normal_cdf: return non_positive;
    case Fn::beta_quantile:
    case Fn::von_mises_cdf: return unit;

    case Fn::tan:
    case Fn::lgamma:
    case Fn::polygamma:
    case Fn::log_rising:
    case Fn::lbeta:
    case Fn::lchoose:
    case Fn::polygamma_difference:
    case Fn::stirling_error_derivative:
    case Fn::log_gamma_p_da:
    case Fn::log_gamma_q_da:
    case Fn::log_beta_inc_da:
    case Fn::log_beta_inc_db:
    case Fn::von_mises_cdf_db: return anything;
  }
  fail_internal("an elementwise function is unknown");
}

}  // namespace bmi::graph
