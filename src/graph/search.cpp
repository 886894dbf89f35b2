#include "graph/search.hpp"

#include <algorithm>

namespace bmi::graph {

bool Search::finds_in(Expr root) {
  const auto is_new = [&](Expr x) { return !found_.contains(x); };
  const auto is_found = [&](Expr x) { return found_.at(x); };
  for (std::vector<Expr> pending{root}; !pending.empty();) {
    const Expr x = pending.back();
    const std::size_t waiting = pending.size();
    std::ranges::copy_if(x->args, std::back_inserter(pending), is_new);
    if (pending.size() > waiting) continue;
    pending.pop_back();
    found_.emplace(x, is_wanted_(x) || std::ranges::any_of(x->args, is_found));
  }
  return is_found(root);
}

}  // namespace bmi::graph
