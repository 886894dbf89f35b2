#include "gaussian/likeness.hpp"

#include <bit>
#include <map>
#include <unordered_set>

#include "exec/program.hpp"
#include "graph/build.hpp"

namespace bmi::gaussian {
namespace {

using graph::Expr;
using graph::Op;

/// Splits each kind by `key`, a function of the element. False if that makes too many.
bool split(Likeness& likeness, std::size_t most, auto key) {
  std::map<std::pair<std::int32_t, std::int64_t>, std::int32_t> kinds;
  likeness.examples.clear();
  for (std::size_t i = 0; i < likeness.kinds.size(); ++i) {
    const auto [found, is_new] =
        kinds.try_emplace({likeness.kinds[i], key(i)}, graph::position(kinds.size()));
    if (is_new) likeness.examples.push_back(graph::position(i));
    if (kinds.size() > most) return false;
    likeness.kinds[i] = found->second;
  }
  return true;
}

}  // namespace

std::optional<Likeness> likeness_of(Expr x, std::size_t most) {
  Likeness likeness{Positions(x->size, 0), {0}};
  std::unordered_set<Expr> seen;
  for (std::vector<Expr> pending{x}; !pending.empty();) {
    const Expr node = unshaped(pending.back());
    pending.pop_back();
    if (node->size == 1 || node->op == Op::broadcast || !seen.insert(node).second) continue;
    if (!node->varies) {
      const Values values = exec::evaluate(node);
      if (!split(likeness, most, [&](std::size_t i) { return std::bit_cast<std::int64_t>((*values)[i]); }))
        return {};
    } else if (node->op == Op::gather) {
      if (!split(likeness, most, [&](std::size_t i) { return (*node->positions)[i]; })) return {};
    } else if (node->op == Op::elementwise) {
      pending.insert(pending.end(), node->args.begin(), node->args.end());
    } else {
      return {};
    }
  }
  return likeness;
}

}  // namespace bmi::gaussian
