#include "conjugate/weights.hpp"

#include <map>
#include <unordered_map>

#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::conjugate {
namespace {

using graph::Op;
using math::Fn;

/// What is done to each element of a node before it is weighted and added to the log density.
struct Use {
  enum class Kind : std::uint8_t { power, log, log_complement };
  Kind kind = Kind::power;
  double exponent = 1;

  auto operator<=>(const Use&) const = default;
};

constexpr Use itself;
constexpr Use logarithm{Use::Kind::log};
constexpr Use log_complement{Use::Kind::log_complement};

Use power(double exponent) { return {.exponent = exponent}; }

/// `x` as a constant, unless it varies.
Expr folded(Expr x) { return x->varies ? x : x->graph->constant(x->shape, exec::evaluate(x)->copy()); }

/// A weight of 0 stays 0. A known operand is worked out if its sign will be needed.
Expr times(Expr weight, Expr factor) {
  return weight->varies == factor->varies ? chain(weight, factor) : chain(folded(weight), folded(factor));
}

/// Multiplies a log density out from the top down, as `exact::add_terms` does, but with expressions for
/// weights.
class Expansion {
 public:
  explicit Expansion(Expr x) : x_(x) {}

  std::optional<Weights> run(std::span<const Expr> densities) {
    for (const Expr density : densities) send(density, itself, x_->graph->constant(1));
    std::map<Use, Expr> found;
    while (!pending_.empty()) {
      const auto entry = pending_.extract(std::prev(pending_.end()));
      const Use use = entry.key().second;
      const auto [node, weight] = entry.mapped();
      if (node == x_) {
        found[use] = weight;
      } else if (!pass_through_move(node, use, weight) && !pass_through_function(node, use, weight)) {
        return {};
      }
    }
    const auto take = [&](Use use) {
      const auto entry = found.extract(use);
      return entry ? folded(entry.mapped()) : filled(*x_->graph, 0, x_->shape);
    };
    const Weights weights{take(logarithm), take(log_complement), take(itself), take(power(-1))};
    return found.empty() ? std::optional(weights) : std::nullopt;
  }

 private:
  bool is_free(Expr node) {
    if (!node->varies) return true;
    const auto [entry, is_new] = is_free_.try_emplace(node);
    if (is_new) entry->second = !graph::depends_on(node, x_);
    return entry->second;
  }

  /// A scalar `node` takes the sum of its weights. Always true, so that a rule can end with it.
  bool send(Expr node, Use use, Expr weight) {
    if (is_free(node)) return true;
    weight = is_scalar(node) && !is_scalar(weight) ? sum(weight) : broadcast(weight, node->shape);
    Expr& total = pending_.try_emplace({node->id, use}, node, Expr()).first->second.second;
    total = total ? total + weight : weight;
    return true;
  }

  bool pass_through_move(Expr y, Use use, Expr weight) {
    if (y->args.empty()) return false;
    const Expr a = y->args[0];
    switch (y->op) {
      case Op::broadcast: return send(a, use, weight);
      case Op::reshape: return send(a, use, reshape(weight, a->shape));
      case Op::gather: return send(a, use, scatter_add_shared(weight, y->positions, a->shape));
      case Op::lookup: return is_free(y->args[1]) && send(a, use, deposit(weight, y->args[1], a->shape));
      case Op::scatter_add:
        return use == itself && send(a, use, gather_shared(weight, y->positions, a->shape));
      case Op::sum_last: return use == itself && send(a, use, repeat_after(weight, {a->shape.back()}));
      case Op::concat:
        for (std::size_t k = 0; k < y->args.size(); ++k)
          send(y->args[k], use, slice(weight, graph::index((*y->positions)[k]), y->args[k]->shape));
        return true;
      default: return false;
    }
  }

  bool pass_through_function(Expr y, Use use, Expr weight) {
    if (y->op != Op::elementwise) return false;
    Expr a = y->args.front();
    Expr b = y->args.back();
    if (y->fn == Fn::select) {
      return is_free(a) && send(y->args[1], use, times(weight, not_equal(a, 0))) &&
             send(b, use, times(weight, equal(a, 0)));
    }
    const Fn fn = y->fn == Fn::chain ? Fn::multiply : y->fn;
    if (fn == Fn::multiply && is_free(a)) std::swap(a, b);
    if (use.kind == Use::Kind::log) return expand_logarithm(fn, a, b, weight);
    if (use == log_complement) return fn == Fn::subtract && is_number(a, 1) && send(b, logarithm, weight);
    return (use == itself && expand_sum(fn, a, b, weight)) || expand_power(fn, a, b, use.exponent, weight);
  }

  bool expand_sum(Fn fn, Expr a, Expr b, Expr weight) {
    switch (fn) {
      case Fn::add: return send(a, itself, weight) && send(b, itself, weight);
      case Fn::subtract: return send(a, itself, weight) && send(b, itself, -weight);
      case Fn::negate: return send(a, itself, -weight);
      case Fn::log: return send(a, logarithm, weight);
      case Fn::log1p: return is_call(a, Fn::negate) && send(a->args[0], log_complement, weight);
      case Fn::xlogy: return is_free(a) && send(b, logarithm, times(weight, a));
      case Fn::deviance:
        return is_free(a) && send(b, logarithm, -times(weight, a)) && send(b, itself, weight);
      default: return false;
    }
  }

  bool expand_power(Fn fn, Expr a, Expr b, double exponent, Expr weight) {
    const auto raised = [&](Expr factor) {
      return times(weight, exponent == 1 ? factor : exponent == 2 ? square(factor) : pow(factor, exponent));
    };
    switch (fn) {
      case Fn::multiply: return is_free(b) && send(a, power(exponent), raised(b));
      case Fn::divide:
        if (is_free(b)) return send(a, power(exponent), raised(1 / b));
        return is_free(a) && send(b, power(-exponent), raised(a));
      case Fn::square: return send(a, power(2 * exponent), weight);
      case Fn::sqrt: return a->range.lower >= 0 && send(a, power(exponent / 2), weight);
      case Fn::pow:
        return a->range.lower >= 0 && uniform_value(b) &&
               send(a, power(exponent * *uniform_value(b)), weight);
      default: return false;
    }
  }

  /// Of the absolute value: a wrong sign shows when the density itself is evaluated.
  bool expand_logarithm(Fn fn, Expr a, Expr b, Expr weight) {
    switch (fn) {
      case Fn::multiply: return send(a, logarithm, weight) && send(b, logarithm, weight);
      case Fn::divide: return send(a, logarithm, weight) && send(b, logarithm, -weight);
      case Fn::subtract: return is_number(a, 1) && send(b, log_complement, weight);
      case Fn::square: return send(a, logarithm, 2 * weight);
      case Fn::sqrt: return send(a, logarithm, weight / 2);
      case Fn::pow: return a->range.lower >= 0 && is_free(b) && send(a, logarithm, times(weight, b));
      default: return false;
    }
  }

  Expr x_;
  std::unordered_map<Expr, bool> is_free_;

  /// Nodes with their weights. The newest is expanded first, since by then it has heard from all its users.
  std::map<std::pair<std::uint32_t, Use>, std::pair<Expr, Expr>> pending_;
};

}  // namespace

std::optional<Weights> weights_of(Expr x, std::span<const Expr> densities) {
  return Expansion(x).run(densities);
}

}  // namespace bmi::conjugate
