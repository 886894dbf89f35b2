#include <map>

#include "graph/build.hpp"
#include "graph/simplify.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {
namespace {

using math::Fn;

/// The functions of x that lose accuracy if x is rounded first.
enum class Outer : std::uint8_t { log, log1p, log1m, logit };

bool only_moves(Expr x) {
  return x->op == Op::reshape || x->op == Op::gather || x->op == Op::broadcast || x->op == Op::lookup;
}

/// The node `x` that only moves elements, moving those of `source`.
Expr moved_like(Expr x, Expr source) {
  std::vector<Expr> args = x->args;
  args[0] = source;
  return rebuild(x, args);
}

/// y, if `x` is exp(y).
Expr exponent_of(Expr x) {
  if (x->op == Op::reshape || x->op == Op::gather) {
    const Expr inner = exponent_of(x->args[0]);
    return inner ? moved_like(x, inner) : Expr();
  }
  return is_call(x, Fn::exp) ? x->args[0] : Expr();
}

/// y, if `x` is 1 + y.
Expr added_to_one(Expr x) {
  if (!is_call(x, Fn::add)) return {};
  if (is_number(x->args[0], 1)) return x->args[1];
  return is_number(x->args[1], 1) ? x->args[0] : Expr();
}

/// y, if `x` is 1 - y.
Expr taken_from_one(Expr x) {
  return is_call(x, Fn::subtract) && is_number(x->args[0], 1) ? x->args[1] : Expr();
}

/// Looks inside an argument for a function that an `Outer` combines with.
class Search {
 public:
  /// outer(x) in a better form, or else empty.
  Expr improved(Outer outer, Expr x) {
    if (depth_ == max_depth || x->args.empty()) return {};
    const std::pair key(outer, x->id);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    ++depth_;
    const Expr result = look_inside(outer, x);
    --depth_;
    return known_[key] = result ? broadcast(result, x->shape) : result;
  }

 private:
  /// Bounds the work for each logarithm in a long chain of products.
  static constexpr int max_depth = 24;

  Expr best(Outer outer, Expr x) {
    if (const Expr better = improved(outer, x)) return better;
    if (outer == Outer::log) return apply_unstabilised(Fn::log, x);
    if (outer == Outer::logit) return apply_unstabilised(Fn::logit, x);
    return apply_unstabilised(Fn::log1p, outer == Outer::log1m ? -x : x);
  }

  bool improves_any(Outer outer, std::span<const Expr> parts) {
    for (const Expr part : parts) {
      if (improved(outer, part)) return true;
    }
    return false;
  }

  Expr look_inside(Outer outer, Expr x) {
    if (only_moves(x)) {
      const Expr inner = improved(outer, x->args[0]);
      return inner ? moved_like(x, inner) : Expr();
    }
    if (x->op == Op::concat || is_call(x, Fn::select)) {
      std::vector<Expr> args = x->args;
      const std::span<Expr> choices = std::span(args).subspan(x->op == Op::concat ? 0 : 1);
      if (!improves_any(outer, choices)) return {};
      for (Expr& choice : choices) choice = best(outer, choice);
      return rebuild(x, args);
    }
    if (x->op != Op::elementwise) return {};
    switch (outer) {
      case Outer::log: return log_of(x);
      case Outer::log1p: return log1p_of(x);
      case Outer::log1m: return log1m_of(x);
      case Outer::logit: return logit_of(x);
    }
    return {};
  }

  Expr log_of(Expr x) {
    const Expr a = x->args.front();
    const Expr b = x->args.back();
    if (const Expr y = added_to_one(x)) return best(Outer::log1p, y);
    if (const Expr y = taken_from_one(x)) return best(Outer::log1m, y);
    switch (x->fn) {
      case Fn::exp: return a;
      case Fn::expm1: return log_diff_exp(a, 0.0);
      case Fn::inv_logit: return -softplus(-a);
      case Fn::inv_probit: return log_inv_probit(a);
      case Fn::negate: return is_call(a, Fn::expm1) ? log1mexp(a->args[0]) : Expr();
      case Fn::sqrt: return 0.5 * best(Outer::log, a);
      case Fn::square: return a->range.lower >= 0 ? 2.0 * best(Outer::log, a) : Expr();
      case Fn::pow: return a->range.lower >= 0 ? chain(b, best(Outer::log, a)) : Expr();
      case Fn::multiply:
      case Fn::divide: {
        if (a->range.lower < 0 || b->range.lower < 0 || !improves_any(Outer::log, x->args)) return {};
        const Expr log_a = best(Outer::log, a);
        const Expr log_b = best(Outer::log, b);
        return x->fn == Fn::multiply ? log_a + log_b : log_a - log_b;
      }
      case Fn::add:
      case Fn::subtract: {
        const Expr log_a = exponent_of(a);
        const Expr log_b = exponent_of(b);
        if (!log_a || !log_b) return {};
        return x->fn == Fn::add ? log_add_exp(log_a, log_b) : log_diff_exp(log_a, log_b);
      }
      default: return {};
    }
  }

  Expr log1p_of(Expr x) {
    const Expr a = x->args[0];
    switch (x->fn) {
      case Fn::exp: return softplus(a);
      case Fn::expm1: return a;
      case Fn::negate: return improved(Outer::log1m, a);
      case Fn::subtract: return is_number(x->args[1], 1) ? best(Outer::log, a) : Expr();
      default: return {};
    }
  }

  Expr log1m_of(Expr x) {
    if (const Expr y = taken_from_one(x)) return best(Outer::log, y);
    const Expr a = x->args[0];
    switch (x->fn) {
      case Fn::exp: return log1mexp(a);
      case Fn::inv_logit: return -softplus(a);
      case Fn::inv_probit: return log_inv_probit(-a);
      case Fn::negate: return improved(Outer::log1p, a);
      default: return {};
    }
  }

  Expr logit_of(Expr x) {
    if (const Expr y = taken_from_one(x)) return -best(Outer::logit, y);
    if (x->fn == Fn::inv_logit) return x->args[0];
    return x->fn == Fn::inv_probit || x->fn == Fn::exp ? log_of(x) - log1m_of(x) : Expr();
  }

  std::map<std::pair<Outer, std::uint32_t>, Expr> known_;
  int depth_ = 0;
};

/// a / (1 + exp(y)) = a inv_logit(-y), and exp(y) / (1 + exp(y)) = inv_logit(y).
Expr logistic(Expr numerator, Expr denominator) {
  const Expr odds = added_to_one(denominator);
  const Expr y = odds ? exponent_of(odds) : Expr();
  if (!y) return {};
  return numerator == odds ? inv_logit(y) : numerator * inv_logit(-y);
}

}  // namespace

Expr stabilised(Fn fn, std::span<const Expr> operands) {
  switch (fn) {
    case Fn::log: return Search().improved(Outer::log, operands[0]);
    case Fn::log1p: return Search().improved(Outer::log1p, operands[0]);
    case Fn::logit: return Search().improved(Outer::logit, operands[0]);
    case Fn::divide: return logistic(operands[0], operands[1]);
    case Fn::xlogy: {
      const Expr logarithm = Search().improved(Outer::log, operands[1]);
      return logarithm ? chain(operands[0], logarithm) : Expr();
    }
    default: return {};
  }
}

}  // namespace bmi::graph
