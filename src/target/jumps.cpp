#include "target/jumps.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "graph/traverse.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

/// Equality is left out: a continuous parameter meets it with probability zero.
bool is_step(Fn fn) {
  return fn == Fn::less || fn == Fn::less_equal || fn == Fn::floor || fn == Fn::ceil || fn == Fn::round ||
         fn == Fn::sign;
}

bool is_never_finite(Expr x) { return !std::isfinite(graph::uniform_value(x).value_or(0)); }

/// Searches expressions for a step in something that varies. It visits each node once over all its searches.
class StepSearch {
 public:
  bool finds_in(Expr root) {
    std::vector<Expr> pending{root};
    while (!pending.empty()) {
      const Expr x = pending.back();
      pending.pop_back();
      if (!x->varies || !seen_.insert(x).second) continue;
      std::span<const Expr> args = x->args;
      if (x->op == Op::elementwise) {
        const bool meets_infinity = std::ranges::any_of(args, is_never_finite);
        if (is_step(x->fn) && !meets_infinity) return true;
        // Walls: the log of a condition, and a guard.
        if (x->fn == Fn::log && args[0]->range.is_condition()) continue;
        if (x->fn == Fn::select && meets_infinity) args = args.subspan(1);
      }
      pending.insert(pending.end(), args.begin(), args.end());
      if (x->body) {
        for (std::size_t i = 0; i < args.size(); ++i) {
          if (!args[i]->varies) known_.replace(x->body->captures[i], args[i]);
        }
        pending.push_back(known_(x->body->step));
      }
    }
    return false;
  }

 private:
  std::unordered_set<Expr> seen_;
  graph::Substitution known_;  ///< Inside a scan, data look like inputs until they are put back.
};

bool has_moving_edge(graph::Graph& graph, const dist::Distribution& d) {
  const dist::Support support = dist::support(graph, d);
  return (support.lower && support.lower->varies) || (support.upper && support.upper->varies);
}

// Only the arguments are searched: a family's own formula may branch, but it is continuous.
bool jumps(graph::Graph& graph, const dist::Distribution& d, StepSearch& search) {
  if (std::ranges::any_of(d.args, [&](Expr arg) { return search.finds_in(arg); })) return true;
  return std::ranges::any_of(d.parts, [&](const dist::Distribution& part) {
    // At the edge of one component of a mixture, the density drops to that of the others.
    return (d.parts.size() > 1 && has_moving_edge(graph, part)) || jumps(graph, part, search);
  });
}

}  // namespace

const model::Site* find_jump(const model::Model& model) {
  StepSearch search;
  for (const model::Site& site : model.sites) {
    const bool is_factor = site.role == model::Site::Role::factor;
    if (is_factor ? search.finds_in(site.log_density) : jumps(*model.graph, site.distribution, search)) {
      return &site;
    }
  }
  return nullptr;
}

}  // namespace bmi::target
