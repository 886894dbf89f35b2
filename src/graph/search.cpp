#include "graph/search.hpp"

#include <algorithm>

namespace bmi::graph {

const std::vector<Expr>& Search::operator()(Expr root) {
  const auto is_new = [&](Expr x) { return !found_.contains(x); };
  for (std::vector<Expr> pending{root}; !pending.empty();) {
    const Expr x = pending.back();
    const std::size_t waiting = pending.size();
    if (is_new(x)) std::ranges::copy_if(x->args, std::back_inserter(pending), is_new);
    if (pending.size() > waiting) continue;
    pending.pop_back();
    if (!is_new(x)) continue;

    std::vector<Expr> wanted;
    if (is_wanted_(x)) wanted.push_back(x);
    for (const Expr arg : x->args) {
      for (const Expr node : found_.at(arg)) {
        if (wanted.size() <= most_ && std::ranges::count(wanted, node) == 0) wanted.push_back(node);
      }
    }
    found_.emplace(x, std::move(wanted));
  }
  return found_.at(root);
}

}  // namespace bmi::graph
