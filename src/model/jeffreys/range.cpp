#include "model/jeffreys/range.hpp"

#include <algorithm>
#include <numbers>

#include "exec/program.hpp"
#include "graph/affine.hpp"
#include "graph/build.hpp"
#include "graph/traits.hpp"
#include "graph/traverse.hpp"
#include "model/lowering/cells.hpp"
#include "model/sites.hpp"

namespace bmi::model {
namespace {

using graph::infinity;
using graph::Op;
using math::Fn;

enum class Side { lower, upper };

Side flipped(Side side, bool flip = true) {
  return (side == Side::lower) == flip ? Side::upper : Side::lower;
}

/// 1 or -1 if no element has the other sign, and otherwise 0.
int sign_of(Expr x) {
  const graph::Range range = (x->varies ? x : as_constant(x))->range;
  return range.lower >= 0 ? 1 : (range.upper <= 0 ? -1 : 0);
}

/// Carries limits on expressions back to the parameter. Each function says whether it could.
class Inversion {
 public:
  explicit Inversion(Expr parameter)
      : parameter_(parameter), lower_(parameter->size, -infinity), upper_(parameter->size, infinity) {}

  bool of_distribution(const dist::Distribution& d) {
    bool is_settled = true;
    for (std::size_t i = 0; i < d.args.size(); ++i) {
      is_settled &= of_argument(d.args[i], d.family->parameters[i]);
      for (const Expr node : graph::dependents({&d.args[i], 1}, {&parameter_, 1}))
        is_settled &= of_function(node);
    }
    for (const dist::Distribution& part : d.parts) is_settled &= of_distribution(part);
    return is_settled;
  }

  Expr found(Side side) const {
    return as_constant(parameter_->graph->constant(parameter_->shape, side == Side::lower ? lower_ : upper_));
  }

 private:
  static constexpr int most_steps = 200;  ///< For one limit, since a graph has many more paths than nodes.

  bool between(Expr x, double lower, double upper) {
    steps_ = 0;
    const bool has_lower = limit(x, x->graph->constant(lower), Side::lower);
    return limit(x, x->graph->constant(upper), Side::upper) && has_lower;
  }

  bool of_argument(Expr x, const dist::Parameter& slot) {
    using dist::Domain;
    if (!depends_on(x, parameter_)) return true;
    if (slot.is_angle) {
      const bool is_free = !parameter_->range.is_finite();
      return !is_free || View::of(x).base != parameter_ || between(x, -std::numbers::pi, std::numbers::pi);
    }
    switch (slot.domain) {
      case Domain::positive:
      case Domain::non_negative:
      case Domain::positive_vector: return between(x, 0, infinity);
      case Domain::probability: return between(x, 0, 1);
      case Domain::simplex: return between(x, 0, 1) || between(x, 0, infinity);
      case Domain::positive_definite:
      case Domain::cholesky_factor: between(diagonal(x), 0, infinity); return false;
      case Domain::ascending: return x->shape.back() == 1;
      default: return true;
    }
  }

  bool of_function(Expr y) {
    if (y->op != Op::elementwise) return true;
    const Expr x = y->args[0];
    switch (y->fn) {
      case Fn::sqrt:
      case Fn::log:
      case Fn::log2:
      case Fn::log10: return between(x, 0, infinity);
      case Fn::pow: return y->args[1]->range.whole || between(x, 0, infinity);
      case Fn::log1p: return between(x, -1, infinity);
      case Fn::logit:
      case Fn::probit: return between(x, 0, 1);
      case Fn::asin:
      case Fn::acos: return between(x, -1, 1);
      default: return true;
    }
  }

  /// Makes `bound`, which does not vary, a bound of `x`.
  bool limit(Expr x, Expr bound, Side side) {
    if (!depends_on(x, parameter_)) return true;
    bound = as_constant(bound);
    if (side == Side::lower ? x->range.lower >= bound->range.upper : x->range.upper <= bound->range.lower)
      return true;
    if (++steps_ > most_steps) return false;
    if (limit_affine(x, bound, side)) return true;
    if (x->op == Op::elementwise) return limit_function(x, bound, side);
    return rearranges(x) && is_scalar(bound) && limit_all(x->args, bound, side);
  }

  bool limit_all(std::span<const Expr> parts, Expr bound, Side side) {
    bool is_settled = true;
    for (const Expr part : parts) is_settled &= limit(part, bound, side);
    return is_settled;
  }

  /// Where each element of `x` is a known multiple of one of the parameter's, plus a known number.
  bool limit_affine(Expr x, Expr bound, Side side) {
    const auto form = graph::affine_form(x, {&parameter_, 1});
    if (!form || form->offset->varies || form->coefficients->varies) return false;
    const Values slopes = exec::evaluate(form->coefficients);
    const Values room = exec::evaluate(broadcast(bound - form->offset, x->shape));
    std::vector<std::size_t> entries;
    for (std::size_t k = 0; k < slopes->size(); ++k) {
      if ((*slopes)[k] == 0) continue;
      if (!entries.empty() && form->rows[entries.back()] == form->rows[k]) return false;
      entries.push_back(k);
    }
    for (const std::size_t k : entries) {
      const double end = (*room)[form->rows[k]] / (*slopes)[k] + 0.0;  // Never -0.
      const auto column = graph::index(form->columns[k]);
      if (flipped(side, (*slopes)[k] < 0) == Side::lower) {
        lower_[column] = std::max(lower_[column], end);
      } else {
        upper_[column] = std::min(upper_[column], end);
      }
    }
    return true;
  }

  bool limit_function(Expr y, Expr bound, Side side) {
    const Expr a = y->args.front();
    const Expr b = y->args.back();
    const Expr magnitude = max(bound, 0);
    switch (y->fn) {
      case Fn::negate: return limit(a, -bound, flipped(side));
      case Fn::exp: return limit(a, log(magnitude), side);
      case Fn::expm1: return limit(a, log1p(max(bound, -1)), side);
      case Fn::log: return limit(a, exp(bound), side);
      case Fn::log1p: return limit(a, expm1(bound), side);
      case Fn::sqrt: return limit(a, square(magnitude), side);
      case Fn::inv_logit: return limit(a, logit(min(magnitude, 1)), side);
      case Fn::inv_probit: return limit(a, probit(min(magnitude, 1)), side);
      case Fn::tanh: return limit(a, 0.5 * logit(min(max(0.5 + 0.5 * bound, 0), 1)), side);
      case Fn::square:
        return side == Side::upper && limit(a, -sqrt(magnitude), Side::lower) &&
               limit(a, sqrt(magnitude), side);
      case Fn::pow:
        return !b->varies && sign_of(b) != 0 && limit(a, y->graph->constant(0), Side::lower) &&
               limit(a, pow(magnitude, 1 / b), flipped(side, sign_of(b) < 0));
      case Fn::select:
        return !depends_on(a, parameter_) && limit_all(std::span(y->args).subspan(1), bound, side);
      case Fn::add:
        if (!a->varies) return limit(b, bound - a, side);
        return !b->varies && limit(a, bound - b, side);
      case Fn::subtract:
        if (!a->varies) return limit(b, a - bound, flipped(side));
        return !b->varies && limit(a, bound + b, side);
      case Fn::multiply: return limit_factor(a, b, bound, side) || limit_factor(b, a, bound, side);
      case Fn::divide:
        if (!depends_on(b, parameter_)) return limit_factor(a, 1 / b, bound, side);
        if (is_number(bound, 0)) return limit_factor(a, b, bound, side) || limit_factor(b, a, bound, side);
        return side == Side::upper && !a->varies && sign_of(a) > 0 && sign_of(bound) > 0 &&
               limit(b, a / bound, Side::lower);
      default: return false;
    }
  }

  /// Limits x × other through x.
  bool limit_factor(Expr x, Expr other, Expr bound, Side side) {
    const int sign = sign_of(other);
    if (sign == 0 || !depends_on(x, parameter_)) return false;
    if (is_number(bound, 0)) return limit(x, bound, flipped(side, sign < 0));
    return !other->varies && limit(x, bound / other, flipped(side, sign < 0));
  }

  Expr parameter_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  int steps_ = 0;
};

}  // namespace

ImpliedRange implied_range(const Model& model, Expr parameter) {
  Inversion inversion(parameter);
  std::optional<Span> unsettled;
  for (const Site& site : model.sites) {
    if (site.role == Site::Role::observed && !inversion.of_distribution(site.distribution))
      unsettled = site.where;
  }
  return {inversion.found(Side::lower), inversion.found(Side::upper), unsettled};
}

bool is_used_as_simplex(const Model& model, Expr parameter) {
  if (is_scalar(parameter)) return false;
  const std::size_t length = parameter->shape.back();
  std::vector<bool> is_used(parameter->size);
  for (const Site& site : model.sites) {
    if (!depends_on(site, parameter)) continue;
    const dist::Distribution& d = site.distribution;
    if (!d.parts.empty() || d.family->parameters[0].domain != dist::Domain::simplex) return false;
    const View view = View::of(d.args[0]);
    if (view.base != parameter || d.args[0]->shape.back() != length) return false;
    for (std::size_t i = 0; i < d.args[0]->size; ++i) {
      if (view[i] != view[i - i % length] / length * length + i % length) return false;
      is_used[view[i]] = true;
    }
  }
  return std::ranges::count(is_used, false) == 0;
}

Expr as_constant(Expr x) {
  const Values values = exec::evaluate(x);
  const bool is_uniform =
      !values->empty() && std::ranges::equal(*values, std::vector(x->size, values->front()));
  return is_uniform ? x->graph->constant(values->front()) : x->graph->constant(x->shape, values->copy());
}

}  // namespace bmi::model
