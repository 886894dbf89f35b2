#include "graph/traverse.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/elimination.hpp"
#include "graph/rotations.hpp"
#include "graph/scan.hpp"

namespace bmi::graph {
namespace {

constexpr auto is_older = [](Expr a, Expr b) { return a->id < b->id; };

/// The nodes that are reached from the roots through those that `enters` accepts, oldest first. Users are
/// younger than their arguments, so when the youngest is always taken next, a node's repeats come together.
template <typename Enters>
std::vector<Expr> reachable(std::span<const Expr> roots, Enters enters) {
  std::vector<Expr> found;
  std::vector<Expr> waiting;
  const auto visit = [&](Expr x) {
    if (!enters(x)) return;
    waiting.push_back(x);
    std::ranges::push_heap(waiting, is_older);
  };
  std::ranges::for_each(roots, visit);
  while (!waiting.empty()) {
    std::ranges::pop_heap(waiting, is_older);
    const Expr next = waiting.back();
    waiting.pop_back();
    if (!found.empty() && found.back() == next) continue;
    found.push_back(next);
    std::ranges::for_each(next->args, visit);
  }
  std::ranges::reverse(found);
  return found;
}

Expr rebuild_scan(const ScanBody& body, std::span<const Expr> args) {
  Substitution opened;
  for (std::size_t i = 0; i < args.size(); ++i) opened.replace(body.captures[i], args[i]);
  return scan(body.carry, opened(body.step));
}

}  // namespace

std::vector<Expr> topological_order(std::span<const Expr> roots) {
  return reachable(roots, [](Expr) { return true; });
}

std::vector<Expr> dependents(std::span<const Expr> roots, std::span<const Expr> leaves) {
  if (leaves.empty()) return {};
  const std::uint32_t oldest = std::ranges::min(leaves, {}, [](Expr x) { return x->id; })->id;
  const bool all_vary = std::ranges::all_of(leaves, [](Expr x) { return x->varies; });
  const std::vector<Expr> nodes =
      reachable(roots, [&](Expr y) { return y->id >= oldest && (y->varies || !all_vary); });
  std::vector<bool> is_leaf(nodes.size());
  for (const Expr leaf : leaves) {
    const auto found = std::ranges::lower_bound(nodes, leaf, is_older);
    if (found != nodes.end() && *found == leaf) is_leaf[found - nodes.begin()] = true;
  }
  std::vector<Expr> order;
  const auto is_dependent = [&](Expr x) { return std::ranges::binary_search(order, x, is_older); };
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (is_leaf[i] || std::ranges::any_of(nodes[i]->args, is_dependent)) order.push_back(nodes[i]);
  }
  return order;
}

std::vector<Expr> inputs_of(Expr x) {
  std::vector<Expr> inputs = reachable({&x, 1}, [](Expr y) { return y->varies; });
  std::erase_if(inputs, [](Expr y) { return y->op != Op::input; });
  return inputs;
}

bool depends_on(Expr x, Expr leaf) { return !dependents({&x, 1}, {&leaf, 1}).empty(); }

Expr rebuild(Expr x, std::span<const Expr> args) {
  switch (x->op) {
    case Op::constant:
    case Op::data:
    case Op::input: return x;
    case Op::elementwise: return graph::apply(x->fn, args);
    case Op::broadcast: return broadcast(args[0], x->shape);
    case Op::reshape: return reshape(args[0], x->shape);
    case Op::concat: return concat(args);
    case Op::gather: return gather_shared(args[0], x->positions, x->shape);
    case Op::scatter_add: return scatter_add_shared(args[0], x->positions, x->shape);
    case Op::lookup: return lookup(args[0], args[1]);
    case Op::deposit: return deposit(args[0], args[1], x->shape);
    case Op::sum_last: return sum_last(args[0]);
    case Op::max_last: return max_last(args[0]);
    case Op::matmul: return matmul(args[0], args[1], x->transpose_left, x->transpose_right);
    case Op::cholesky: return cholesky(args[0]);
    case Op::solve_lower: return solve_lower(args[0], args[1], x->transpose_left);
    case Op::solve: return solve(args[0], args[1]);
    case Op::scan: return rebuild_scan(*x->body, args);
    case Op::linear_scan: return linear_scan(args[0], args[1], *x->positions, *x->columns);
    case Op::eliminate: return eliminate(x->elimination, args[0]);
    case Op::rotate: return rotate(x->rotations, args[0]);
    case Op::gaussian_integral: return log_gaussian_integral(args[0]);
    case Op::gaussian_slope: return gaussian_integral_slope(args[0]);
  }
  fail_internal("a node has a known op");
}

void Substitution::replace(Expr from, Expr to) {
  ensure(from->shape == to->shape, "a replacement has the shape of what it replaces");
  done_[from] = to;
  oldest_ = std::min(oldest_, from->id);
}

Expr Substitution::operator()(Expr root) {
  const auto result = [&](Expr x) { return x->id < oldest_ ? x : done_.at(x); };
  for (const Expr x : reachable({&root, 1}, [&](Expr y) { return y->id >= oldest_ && !done_.contains(y); })) {
    std::vector<Expr> args(x->args.size());
    std::ranges::transform(x->args, args.begin(), result);
    done_[x] = args == x->args ? x : rebuild(x, args);
  }
  return result(root);
}

}  // namespace bmi::graph
