#include "target/edges.hpp"

#include <algorithm>
#include <unordered_set>

#include "graph/build.hpp"
#include "graph/ops.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using math::Fn;
using model::Site;

/// The least first argument for which `node` is a number.
double floor_of(Expr node) {
  if (is_call(node, Fn::log1p)) return -1;
  const bool is_root = is_call(node, Fn::sqrt) || (is_call(node, Fn::pow) && !node->args[1]->range.whole);
  return is_root || is_call(node, Fn::log) ? 0 : -graph::infinity;
}

}  // namespace

Expr leaves_support(const model::Model& model, const model::Model& stated) {
  std::unordered_set<Expr> written;
  for (const Site& site : stated.sites) {
    if (site.role == Site::Role::factor) written.insert(site.log_density);
  }
  std::vector<Expr> pending;
  for (const Site& site : model.sites) {
    if (written.contains(site.log_density)) pending.push_back(site.log_density);
  }
  std::unordered_set<Expr> seen;
  Expr breaches;
  while (!pending.empty()) {
    const Expr node = pending.back();
    pending.pop_back();
    // A branch may be computed on its own rows only, and a test of all of them would undo that saving.
    if (!node->varies || is_call(node, Fn::select) || !seen.insert(node).second) continue;
    pending.insert(pending.end(), node->args.begin(), node->args.end());
    if (node->args.empty() || node->args[0]->range.lower >= floor_of(node)) continue;
    const Expr count = sum(node->args[0] < floor_of(node));
    breaches = breaches ? breaches + count : count;
  }
  return breaches ? breaches > 0 : breaches;
}

}  // namespace bmi::target
