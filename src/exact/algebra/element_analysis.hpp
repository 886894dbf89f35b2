#pragma once

#include <algorithm>
#include <array>
#include <map>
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

  /// Whether the rules follow `root`, and `accept(i, description)` holds for each of its elements in turn. A
  /// description is several times the size of a number, so long arrays are taken a block at a time.
  template <typename Accept>
  bool all_of(Expr root, Accept accept) {
    std::map<std::uint32_t, Stream> streams;  // By id, so that arguments come first.
    if (!open_streams(root, streams)) return false;
    const auto current = [&](Expr x, std::size_t first) -> std::span<const Element> {
      if (const auto stream = streams.find(x->id); stream != streams.end()) return stream->second.block;
      return std::span(of(x)).subspan(x->size == 1 ? 0 : first);
    };
    for (std::size_t first = 0; first < root->size; first += block_size) {
      const std::size_t count = std::min(block_size, root->size - first);
      for (auto& [id, stream] : streams) advance(stream, first, count, current);
      const std::span<const Element> block = current(root, first);
      for (std::size_t i = 0; i < count; ++i) {
        if (!accept(first + i, block[i])) return false;
      }
    }
    return true;
  }

 private:
  using Op = graph::Op;

  static constexpr std::size_t block_size = 256;

  /// A long node, of which one block is described at a time.
  struct Stream {
    Expr node;
    Values values;  ///< If it does not vary.
    Elements block;
  };

  /// Finds the long nodes that `root` reads in step with itself, and describes the others that those need.
  bool open_streams(Expr root, std::map<std::uint32_t, Stream>& streams) {
    for (std::vector<Expr> pending{root}; !pending.empty();) {
      const Expr y = pending.back();
      pending.pop_back();
      const bool in_step = y->op == Op::elementwise || y->op == Op::reshape;
      const bool picks = y->op == Op::gather || y->op == Op::broadcast;
      if (y->size <= block_size || (y->varies && !in_step && !picks)) {
        if (of(y).empty()) return false;
      } else if (const auto [stream, is_new] = streams.try_emplace(y->id, Stream{y}); !is_new) {
        continue;
      } else if (!y->varies) {
        stream->second.values = exec::evaluate(y);
      } else if (!follows(y) || (picks && of(y->args[0]).empty())) {
        return false;
      } else if (in_step) {
        pending.insert(pending.end(), y->args.begin(), y->args.end());
      }
    }
    return true;
  }

  void advance(Stream& stream, std::size_t first, std::size_t count, const auto& current) {
    auto& [y, values, block] = stream;
    block.clear();
    if (values) {
      for (std::size_t i = first; i < first + count; ++i) block.push_back(rules_.constant((*values)[i]));
    } else if (y->op == Op::elementwise) {
      describe_function(y, count, block, [&](Expr arg) { return current(arg, first); });
    } else if (y->op == Op::reshape) {
      std::ranges::copy(current(y->args[0], first).first(count), std::back_inserter(block));
    } else {
      describe_move(y, first, count, block);
    }
  }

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
      describe_function(y, y->size, result, [&](Expr arg) { return std::span(of(arg)); });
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
      describe_move(y, 0, y->size, result);
    }
    return result;
  }

  void describe_move(Expr y, std::size_t first, std::size_t count, Elements& result) {
    const Elements& source = of(y->args[0]);
    for (std::size_t i = first; i < first + count; ++i)
      result.push_back(source[y->positions ? place(y, i) : i % source.size()]);
  }

  void describe_function(Expr y, std::size_t count, Elements& result, const auto& elements_of) {
    std::vector<std::span<const Element>> args;
    for (const Expr arg : y->args) args.push_back(elements_of(arg));
    std::array<Element, 3> operands{};
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < args.size(); ++k) operands[k] = args[k][args[k].size() == 1 ? 0 : i];
      result.push_back(rules_.apply(y, operands));
    }
  }

  static std::size_t place(Expr y, std::size_t i) { return static_cast<std::size_t>((*y->positions)[i]); }

  const Unknowns& unknowns_;
  Rules rules_;
  std::unordered_map<Expr, Elements> known_;
};

}  // namespace bmi::exact
