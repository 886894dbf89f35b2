#include "gaussian/likeness.hpp"

#include <unordered_set>

#include "exec/program.hpp"
#include "graph/build.hpp"

namespace bmi::gaussian {

using graph::Expr;
using graph::Op;

std::optional<Partition> likeness_of(Expr x, std::size_t most) {
  Partition likeness(x->size);
  std::unordered_set<Expr> seen;
  for (std::vector<Expr> pending{x}; !pending.empty();) {
    const Expr node = unshaped(pending.back());
    pending.pop_back();
    if (node->size == 1 || node->op == Op::broadcast || !seen.insert(node).second) continue;
    if (!node->varies) {
      const Values values = exec::evaluate(node);
      if (!likeness.split(most, [&](std::size_t i) { return (*values)[i]; })) return {};
    } else if (node->op == Op::gather) {
      if (!likeness.split(most, [&](std::size_t i) { return (*node->positions)[i]; })) return {};
    } else if (node->op == Op::elementwise) {
      pending.insert(pending.end(), node->args.begin(), node->args.end());
    } else {
      return {};
    }
  }
  return likeness;
}

}  // namespace bmi::gaussian
