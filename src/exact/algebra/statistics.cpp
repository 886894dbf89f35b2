#include "exact/algebra/statistics.hpp"

#include "exact/algebra/multiples.hpp"
#include "exact/algebra/terms.hpp"

namespace bmi::exact {
namespace {

using graph::Op;
using math::Fn;

/// Multiplies a log density out into a weighted sum of terms, from the top down: weights pass through
/// everything linear, and under a logarithm through products and powers. Constant terms are dropped.
class Expansion {
 public:
  explicit Expansion(TermFiler filer) : filer_(std::move(filer)) {}

  void run(Expr log_density) {
    send(log_density, Use::itself, Weights(log_density->size, 1));
    while (!pending_.empty()) {
      auto entry = pending_.extract(std::prev(pending_.end()));
      const Use use = entry.key().second;
      auto& [node, weights] = entry.mapped();
      if (std::ranges::all_of(weights, [](double weight) { return weight == 0; })) continue;
      if (pass_through_move(node, use, weights) || pass_through_function(node, use, weights)) continue;
      if (const Expr product = with_multiple_outside(node)) {
        send(product, use, std::move(weights));
      } else {
        filer_.file(node, use, weights);
      }
    }
  }

 private:
  Weights& weights_of(Expr x, Use use) {
    auto& [node, weights] = pending_[{x->id, use}];
    node = x;
    weights.resize(x->size);
    return weights;
  }

  /// Gives `x`, which may be a scalar, each weight times `times(i)`. A weight of 0 stays 0. Weights are as
  /// long as the data, so the last argument of a node to be sent them takes them over.
  template <typename Times>
  void send(Expr x, Use use, Weights weights, Times times) {
    if (!x->varies) return;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] != 0) weights[i] *= times(i);
    }
    if (x->size == weights.size() && !pending_.contains({x->id, use})) {
      pending_[{x->id, use}] = {x, std::move(weights)};
      return;
    }
    Weights& own = weights_of(x, use);
    for (std::size_t i = 0; i < weights.size(); ++i) own[x->size == 1 ? 0 : i] += weights[i];
  }

  void send(Expr x, Use use, Weights weights) { send_times(x, use, std::move(weights), 1); }

  void send_times(Expr x, Use use, Weights weights, double factor) {
    send(x, use, std::move(weights), [&](std::size_t) { return factor; });
  }

  /// The same, times `f` of each element of `known`.
  void send_by(Expr x, Use use, Weights weights, Expr known, double (*f)(double)) {
    if (!x->varies) return;
    const Values values = exec::evaluate(known);
    send(x, use, std::move(weights), [&](std::size_t i) { return f((*values)[known->size == 1 ? 0 : i]); });
  }

  bool pass_through_move(Expr y, Use use, Weights& weights) {
    const auto place = [&](std::size_t i) { return static_cast<std::size_t>((*y->positions)[i]); };
    if (y->op == Op::broadcast || y->op == Op::reshape) {
      send(y->args[0], use, std::move(weights));
    } else if (y->op == Op::gather) {
      Weights& own = weights_of(y->args[0], use);
      for (std::size_t i = 0; i < y->size; ++i) own[place(i)] += weights[i];
    } else if (y->op == Op::lookup && !y->args[1]->varies) {
      const Values places = exec::evaluate(y->args[1]);
      Weights& own = weights_of(y->args[0], use);
      for (std::size_t i = 0; i < y->size; ++i) {
        const double at = (*places)[i];
        if (at >= 0 && at < static_cast<double>(own.size())) own[static_cast<std::size_t>(at)] += weights[i];
      }
    } else if (y->op == Op::concat) {
      for (std::size_t k = 0; k < y->args.size(); ++k) {
        const std::span part = std::span(weights).subspan(place(k), y->args[k]->size);
        send(y->args[k], use, Weights(part.begin(), part.end()));
      }
    } else if (use == Use::itself && (y->op == Op::scatter_add || y->op == Op::sum_last)) {
      Weights& own = weights_of(y->args[0], use);
      for (std::size_t i = 0; i < own.size(); ++i)
        own[i] += weights[y->positions ? place(i) : i / (own.size() / y->size)];
    } else {
      return false;
    }
    return true;
  }

  bool pass_through_function(Expr y, Use use, Weights& weights) {
    if (y->op != Op::elementwise) return false;
    if (y->fn == Fn::select && !y->args[0]->varies) {
      send_by(y->args[1], use, weights, y->args[0],
              [](double condition) { return condition != 0 ? 1.0 : 0.0; });
      send_by(y->args[2], use, std::move(weights), y->args[0],
              [](double condition) { return condition != 0 ? 0.0 : 1.0; });
      return true;
    }
    Expr a = y->args.front();
    Expr b = y->args.back();
    const Fn fn = y->fn == Fn::chain ? Fn::multiply : y->fn;
    if (fn == Fn::multiply && !a->varies) std::swap(a, b);
    switch (use) {
      case Use::itself: return expand_sum(fn, a, b, weights);
      case Use::logarithm: return expand_logarithm(fn, a, b, weights);
      case Use::square: return expand_square(fn, a, b, weights);
    }
    return false;
  }

  static double as_it_is(double value) { return value; }

  bool expand_sum(Fn fn, Expr a, Expr b, Weights& weights) {
    if (fn == Fn::add || fn == Fn::subtract) {
      send(a, Use::itself, weights);
      send_times(b, Use::itself, std::move(weights), fn == Fn::add ? 1 : -1);
    } else if (fn == Fn::negate) {
      send_times(a, Use::itself, std::move(weights), -1);
    } else if (fn == Fn::multiply && !b->varies) {
      send_by(a, Use::itself, std::move(weights), b, as_it_is);
    } else if (fn == Fn::divide && !b->varies) {
      send_by(a, Use::itself, std::move(weights), b, [](double divisor) { return 1 / divisor; });
    } else if (fn == Fn::log || fn == Fn::square) {
      send(a, fn == Fn::log ? Use::logarithm : Use::square, std::move(weights));
    } else if (fn == Fn::xlogy && !a->varies) {
      send_by(b, Use::logarithm, std::move(weights), a, as_it_is);
    } else if (fn == Fn::deviance && !a->varies) {
      send_by(b, Use::logarithm, weights, a, [](double count) { return -count; });
      send(b, Use::itself, std::move(weights));
    } else {
      return false;
    }
    return true;
  }

  /// The logarithm is of the absolute value, so signs do not matter.
  bool expand_logarithm(Fn fn, Expr a, Expr b, Weights& weights) {
    if (fn == Fn::multiply || fn == Fn::divide) {
      send(a, Use::logarithm, weights);
      send_times(b, Use::logarithm, std::move(weights), fn == Fn::multiply ? 1 : -1);
    } else if (fn == Fn::negate || fn == Fn::abs || fn == Fn::square || fn == Fn::sqrt) {
      send_times(a, Use::logarithm, std::move(weights), fn == Fn::square ? 2 : fn == Fn::sqrt ? 0.5 : 1);
    } else if (fn == Fn::pow && !b->varies) {
      send_by(a, Use::logarithm, std::move(weights), b, as_it_is);
    } else if (fn == Fn::exp) {
      send(a, Use::itself, std::move(weights));
    } else {
      return false;
    }
    return true;
  }

  bool expand_square(Fn fn, Expr a, Expr b, Weights& weights) {
    if (fn == Fn::negate || fn == Fn::abs) {
      send(a, Use::square, std::move(weights));
    } else if (fn == Fn::multiply && !b->varies) {
      send_by(a, Use::square, std::move(weights), b, [](double factor) { return factor * factor; });
    } else if (fn == Fn::divide && !b->varies) {
      send_by(a, Use::square, std::move(weights), b, [](double divisor) { return 1 / (divisor * divisor); });
    } else {
      return false;
    }
    return true;
  }

  TermFiler filer_;

  /// The newest node is expanded first, since by then it has the weights from all its users.
  std::map<std::pair<std::uint32_t, Use>, std::pair<Expr, Weights>> pending_;
};

}  // namespace

void add_terms(Expr log_density, Expr own, const Unknowns& unknowns, Statistics& statistics) {
  Expansion(TermFiler(own, unknowns, statistics)).run(log_density);
}

}  // namespace bmi::exact
