#pragma once

#include <unordered_map>

#include "graph/expr.hpp"

// Nothing here recurses, since a graph may be very deep, or looks inside the body of a scan.

namespace bmi::graph {

/// Every node that the roots depend on, themselves included, with arguments before their users.
std::vector<Expr> topological_order(std::span<const Expr> roots);

/// Those of them that are one of `leaves` or depend on one.
std::vector<Expr> dependents(std::span<const Expr> roots, std::span<const Expr> leaves);

/// The inputs that `x` depends on, oldest first.
std::vector<Expr> inputs_of(Expr x);

bool depends_on(Expr x, Expr leaf);

/// The op of `x` on other arguments of the same shapes, simplified afresh.
Expr rebuild(Expr x, std::span<const Expr> args);

/// Replaces nodes by others of the same shape. It remembers its work, so roots that share nodes are cheap.
class Substitution {
 public:
  /// `to` is not searched in its turn. A replacement must come before any use that would meet `from`.
  void replace(Expr from, Expr to);

  Expr operator()(Expr root);

 private:
  std::unordered_map<Expr, Expr> done_;
  std::uint32_t oldest_ = std::numeric_limits<std::uint32_t>::max();  ///< No older node can change.
};

}  // namespace bmi::graph
