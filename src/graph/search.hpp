#pragma once

#include <unordered_map>

#include "graph/expr.hpp"

namespace bmi::graph {

/// Finds whether expressions depend on a node of some kind. It remembers its work, so a long chain that many
/// roots share is searched once.
class Search {
 public:
  explicit Search(bool (*is_wanted)(Expr)) : is_wanted_(is_wanted) {}

  /// `root` itself counts.
  bool finds_in(Expr root);

 private:
  bool (*is_wanted_)(Expr);
  std::unordered_map<Expr, bool> found_;
};

}  // namespace bmi::graph
