#pragma once

#include <algorithm>
#include <array>
#include <unordered_map>

#include "exact/algebra/unknowns.hpp"
#include "exec/program.hpp"

namespace bmi::exact {

/// Runs an expression on descriptions of numbers in place of numbers, element by element. `Rules` has:
///
///     Element                    a description
///     constant(value)            that of a known number
///     unknown(column)            that of one element of an unknown
///     follows(fn)                whether `apply` can say anything about a function
///     apply(node, operands)      that of an element of an elementwise node
///     add(a, b)                  that of a sum
template <typename Rules>
class ElementAnalysis {
 public:
  using Element = typename Rules::Element;
  using Elements = std::vector<Element>;

  ElementAnalysis(const Unknowns& unknowns, Rules rules) : unknowns_(unknowns), rules_(std::move(rules)) {}

  /// A description of each element of `root`; none at all if it has an op that the rules do not follow.
  const Elements& of(Expr root) {
    std::vector<std::pair<Expr, std::size_t>> path;  // Each node, and which argument it has reached.
    if (!known_.contains(root)) path.emplace_back(root, 0);
    while (!path.empty()) {
      auto& [node, next] = path.back();
      const auto is_ready = [&](Expr arg) {
        return !arg->varies || (known_.contains(arg) && !known_[arg].empty());
      };
      while (next < node->args.size() && is_ready(node->args[next])) ++next;
      const bool ready = next == node->args.size();
      if (follows(node) && !ready && !known_.contains(node->args[next])) {
        path.emplace_back(Expr(node->args[next]), 0);
        continue;
      }
      Elements elements = follows(node) && ready ? describe(node) : Elements();
      known_[node] = std::move(elements);
      path.pop_back();
    }
    return known_.at(root);
  }

 private:
  using Op = graph::Op;

  bool follows(Expr y) const {
    constexpr std::array plain{Op::input,  Op::broadcast,   Op::reshape, Op::gather,
                               Op::concat, Op::scatter_add, Op::sum_last};
    if (!y->varies) return true;
    return y->op == Op::elementwise ? rules_.follows(y->fn) : std::ranges::find(plain, y->op) != plain.end();
  }

  Elements describe(Expr y) {
    Elements result;
    result.reserve(y->size);
    if (!y->varies) {
      const Values values = exec::evaluate(y);
      for (const double value : *values) result.push_back(rules_.constant(value));
    } else if (y->op == Op::input) {
      const Column first = unknowns_.first_column(y);
      for (std::size_t i = 0; i < y->size; ++i) result.push_back(rules_.unknown(first + i));
    } else if (y->op == Op::elementwise) {
      describe_function(y, result);
    } else if (y->op == Op::concat) {
      for (const Expr part : y->args) std::ranges::copy(of(part), std::back_inserter(result));
    } else if (y->op == Op::scatter_add || y->op == Op::sum_last) {
      const Elements& terms = of(y->args[0]);
      result.assign(y->size, rules_.constant(0));
      for (std::size_t i = 0; i < terms.size(); ++i) {
        Element& total = result[y->positions ? place(y, i) : i / y->args[0]->shape.back()];
        total = rules_.add(total, terms[i]);
      }
    } else {
      const Elements& source = of(y->args[0]);
      for (std::size_t i = 0; i < y->size; ++i)
        result.push_back(source[y->positions ? place(y, i) : i % source.size()]);
    }
    return result;
  }

  void describe_function(Expr y, Elements& result) {
    std::vector<const Elements*> args;
    for (const Expr arg : y->args) args.push_back(&of(arg));
    std::array<Element, 3> operands{};
    for (std::size_t i = 0; i < y->size; ++i) {
      for (std::size_t k = 0; k < args.size(); ++k) operands[k] = (*args[k])[args[k]->size() == 1 ? 0 : i];
      result.push_back(rules_.apply(y, operands));
    }
  }

  static std::size_t place(Expr y, std::size_t i) { return static_cast<std::size_t>((*y->positions)[i]); }

  const Unknowns& unknowns_;
  Rules rules_;
  std::unordered_map<Expr, Elements> known_;
};

}  // namespace bmi::exact
