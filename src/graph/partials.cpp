#include <numbers>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "graph/rules.hpp"
#include "math/constants.hpp"

namespace bmi::graph {
namespace {

using math::Fn;
using math::log_sqrt_two_pi;
using std::numbers::pi;

/// `adjoint` times the factors of a partial derivative. The scalars among them are multiplied together and
/// applied last, where a sum can take them outside.
Expr chain_all(Expr adjoint, std::initializer_list<Operand> factors) {
  Expr scalar, array;
  const auto include = [&](Expr factor) {
    if (factor->op == Op::broadcast) factor = factor->args[0];
    Expr& product = factor->shape.empty() ? scalar : array;
    product = product ? chain(product, factor) : factor;
  };
  include(adjoint);
  for (const Operand& factor : factors) include(factor.in(*adjoint->graph));
  return broadcast(scalar && array ? chain(scalar, array) : scalar ? scalar : array, adjoint->shape);
}

Expr log_normal_density(Expr z) { return -0.5 * square(z) - log_sqrt_two_pi; }

/// log(a / b), with all its digits when the two are close.
Expr log_ratio(Expr a, Expr b) {
  const Expr direction = select(a < b, -1, 1);
  return direction * log1p(direction * (a - b) / select(a < b, a, b));
}

/// The second derivative of `log_bessel_i0e`, from the first, by Bessel's equation or its series at 0.
Expr bessel_curvature(Expr x, Expr slope) {
  return select(x < 1e-3, 0.5 - 3.0 / 16 * square(x), -slope * (2 + slope) - (1 + slope) / x);
}

/// The partial of a log density in one of its operands, which are those of its log cdf.
Expr gamma_score(Expr a, Expr x, std::size_t which) {
  return which == 0 ? log(x) - polygamma(0, a) : chain(a - 1, 1 / x) - 1;
}

Expr beta_score(Expr a, Expr b, Expr x, std::size_t which) {
  if (which == 0) return log(x) + polygamma_difference(0, a, b);
  if (which == 1) return log1m(x) + polygamma_difference(0, b, a);
  return chain(a - 1, 1 / x) - chain(b - 1, 1 / (1 - x));
}

/// The partial of the log of a tail's mass F, which is a function of its own.
Expr tail_partial(Fn tail, std::span<const Expr> operands, std::size_t which) {
  if (tail == Fn::log_gamma_p)
    return graph::apply(which == 0 ? Fn::log_gamma_p_da : Fn::log_gamma_p_dx, operands);
  if (tail == Fn::log_gamma_q)
    return graph::apply(which == 0 ? Fn::log_gamma_q_da : Fn::log_gamma_q_dx, operands);
  return graph::apply(which == 0   ? Fn::log_beta_inc_da
                      : which == 1 ? Fn::log_beta_inc_db
                                   : Fn::log_beta_inc_dx,
                      operands);
}

/// The partial of ∂ log F / ∂x = ±f / F, where f is the density.
Expr hazard_partial(Fn tail, std::span<const Expr> operands, std::size_t which) {
  const Expr score = tail == Fn::log_beta_inc ? beta_score(operands[0], operands[1], operands[2], which)
                                              : gamma_score(operands[0], operands[1], which);
  return chain(tail_partial(tail, operands, operands.size() - 1),
               score - tail_partial(tail, operands, which));
}

/// A second derivative of a cdf in its shapes has no closed form. A central difference of the first gives
/// about eight digits, which is plenty for a curvature; no gradient depends on it.
Expr central_difference(Expr y, std::size_t which, Expr step) {
  std::vector<Expr> above = y->args, below = y->args;
  above[which] = y->args[which] + frozen(step);
  below[which] = max(y->args[which] - frozen(step), 0);
  return (graph::apply(y->fn, above) - graph::apply(y->fn, below)) / (above[which] - below[which]);
}

/// The partial of `y`, the derivative of `tail` in its operand `shape`.
Expr shape_derivative_partial(Expr y, Fn tail, std::size_t shape, std::size_t which) {
  if (which + 1 == y->args.size()) return hazard_partial(tail, y->args, shape);
  const Expr moved = y->args[which];
  return central_difference(y, which, 1e-5 * moved / sqrt(1 + moved));
}

/// By the implicit function rule, from log F(shapes, y) = log p.
Expr quantile_partial(Expr y, Fn tail, std::size_t which) {
  std::vector<Expr> operands = y->args;
  const Expr p = std::exchange(operands.back(), y);
  const std::size_t last = operands.size() - 1;
  return chain(which == last ? 1 / p : -tail_partial(tail, operands, which),
               1 / tail_partial(tail, operands, last));
}

Expr skew_normal_partial(Expr y, Expr z, Expr shape, std::size_t which) {
  if (which == 0) return 2 * exp(log_normal_density(z) + log_inv_probit(chain(shape, z)) - y);
  const Expr spread = 1 + square(shape);
  return exp(-0.5 * square(z) * spread - y) / (-pi * spread);
}

Expr log_von_mises_shape(Expr angle) { return -2 * square(sin(0.5 * angle)); }

Expr von_mises_density(Expr angle, Expr kappa) {
  return exp(kappa * log_von_mises_shape(angle) - log_bessel_i0e(kappa)) / (2 * pi);
}

}  // namespace

Expr pull_back(Expr y, std::size_t which, Expr adjoint) {
  const std::vector<Expr>& operands = y->args;
  const Expr a = operands[0];
  const Expr b = operands.size() > 1 ? operands[1] : Expr{};
  const Expr c = operands.size() > 2 ? operands[2] : Expr{};
  const bool first = which == 0;
  const Expr own = operands[which], other = first ? b : a;
  const auto times = [adjoint](auto... factors) { return chain_all(adjoint, {factors...}); };
  const auto masked = [adjoint](Expr test, bool keep) {
    return keep ? select(test, adjoint, 0) : select(test, 0, adjoint);
  };

  switch (y->fn) {
    case Fn::sign:
    case Fn::floor:
    case Fn::ceil:
    case Fn::round:
    case Fn::frozen:
    case Fn::less:
    case Fn::less_equal:
    case Fn::equal:
    case Fn::not_equal:
    case Fn::logical_and:
    case Fn::logical_or:
    case Fn::logical_not: return {};
    case Fn::select: return first ? Expr{} : masked(a, which == 1);

    case Fn::add: return adjoint;
    case Fn::subtract: return first ? adjoint : -adjoint;
    case Fn::multiply:
    case Fn::chain: return times(other);
    case Fn::divide: return first ? times(1 / b) : times(1 / b, y, -1.0);
    case Fn::negate: return -adjoint;
    case Fn::square: return times(a, 2.0);
    case Fn::sqrt: return times(1 / y, 0.5);
    case Fn::pow: return first ? times(b, pow(a, b - 1)) : times(y, log(a));
    case Fn::abs: return times(sign(a));
    case Fn::min: return masked(a <= b, first);
    case Fn::max: return masked(a >= b, first);

    case Fn::exp: return times(y);
    case Fn::expm1: return times(exp(a));
    case Fn::log: return times(1 / a);
    case Fn::log1p: return times(1 / (1 + a));
    case Fn::log2: return times(std::numbers::log2e / a);
    case Fn::log10: return times(std::numbers::log10e / a);
    case Fn::sin: return times(cos(a));
    case Fn::cos: return times(sin(a), -1.0);
    case Fn::tan: return times(1 + square(y));
    case Fn::asin: return times(1 / sqrt((1 - a) * (1 + a)));
    case Fn::acos: return times(-1 / sqrt((1 - a) * (1 + a)));
    case Fn::atan: return times(1 / (1 + square(a)));
    case Fn::atan2: return times(1 / (square(a) + square(b)), other, first ? 1.0 : -1.0);
    case Fn::tanh: return times(1 - square(y));

    case Fn::logit: return times(1 / (a * (1 - a)));
    case Fn::inv_logit: return times(y, inv_logit(-a));
    case Fn::softplus: return times(inv_logit(a));
    case Fn::log1mexp: return times(exp(a - y), -1.0);
    case Fn::log_add_exp: return times(inv_logit(own - other));
    case Fn::log_diff_exp: return first ? times(1 + 1 / expm1(a - b)) : times(1 / expm1(a - b), -1.0);
    case Fn::xlogy: return first ? times(log(b)) : times(a, 1 / b);
    case Fn::deviance: return times(first ? log_ratio(a, b) : select(equal(a, 0), 1, (b - a) / b));

    case Fn::erf: return times(exp(-square(a)), 2 * std::numbers::inv_sqrtpi);
    case Fn::probit: return times(exp(-log_normal_density(y)));
    case Fn::inv_probit: return times(exp(log_normal_density(a)));
    case Fn::log_inv_probit: return times(normal_hazard(-a));
    case Fn::normal_hazard: return times(y, y - a);
    case Fn::log_skew_normal_cdf: return times(skew_normal_partial(y, a, b, which));

    case Fn::lgamma: return times(polygamma(0, a));
    case Fn::polygamma: return first ? Expr{} : times(polygamma(a + 1, b));
    case Fn::stirling_error: return times(stirling_error_derivative(1, a));
    case Fn::stirling_error_derivative: return first ? Expr{} : times(stirling_error_derivative(a + 1, b));
    case Fn::log_rising: return times(first ? polygamma_difference(0, a, b) : polygamma(0, a + b));
    case Fn::polygamma_difference:
      return first ? Expr{} : times(which == 1 ? polygamma_difference(a + 1, b, c) : polygamma(a + 1, b + c));
    case Fn::lbeta: return times(polygamma_difference(0, own, other), -1.0);
    case Fn::lchoose:
      return times(first ? polygamma_difference(0, a - b + 1, b) : polygamma_difference(0, b + 1, a - 2 * b));

    case Fn::log_gamma_p:
    case Fn::log_gamma_q:
    case Fn::log_beta_inc: return times(tail_partial(y->fn, operands, which));
    case Fn::log_gamma_p_dx: return times(hazard_partial(Fn::log_gamma_p, operands, which));
    case Fn::log_gamma_q_dx: return times(hazard_partial(Fn::log_gamma_q, operands, which));
    case Fn::log_beta_inc_dx: return times(hazard_partial(Fn::log_beta_inc, operands, which));
    case Fn::log_gamma_p_da: return times(shape_derivative_partial(y, Fn::log_gamma_p, 0, which));
    case Fn::log_gamma_q_da: return times(shape_derivative_partial(y, Fn::log_gamma_q, 0, which));
    case Fn::log_beta_inc_da: return times(shape_derivative_partial(y, Fn::log_beta_inc, 0, which));
    case Fn::log_beta_inc_db: return times(shape_derivative_partial(y, Fn::log_beta_inc, 1, which));
    case Fn::gamma_quantile: return times(quantile_partial(y, Fn::log_gamma_p, which));
    case Fn::beta_quantile: return times(quantile_partial(y, Fn::log_beta_inc, which));

    case Fn::log_bessel_i0e: return times(log_bessel_i0e_dx(a));
    case Fn::log_bessel_i0e_dx: return times(bessel_curvature(a, y));
    case Fn::von_mises_cdf:
      return times(first ? von_mises_density(a, b) : graph::apply(Fn::von_mises_cdf_db, operands));
    case Fn::von_mises_cdf_db:
      return first ? times(von_mises_density(a, b), log_von_mises_shape(a) - log_bessel_i0e_dx(b))
                   : times(central_difference(y, which, 1e-5 * (1 + b)));
  }
  fail_internal("an elementwise function is unknown");
}

}  // namespace bmi::graph
