#pragma once

#include <unordered_map>

#include "graph/expr.hpp"

namespace bmi::graph {

/// Finds the nodes of some kind that expressions depend on. It remembers its work, so a long chain that many
/// roots share is searched once.
class Search {
 public:
  /// It gives up on a root that has more than `most`.
  Search(bool (*is_wanted)(Expr), std::size_t most) : is_wanted_(is_wanted), most_(most) {}

  /// The wanted nodes behind `root`, itself included, or `most` + 1 of them.
  const std::vector<Expr>& operator()(Expr root);

 private:
  bool (*is_wanted_)(Expr);
  std::size_t most_;
  std::unordered_map<Expr, std::vector<Expr>> found_;
};

}  // namespace bmi::graph
