#include "graph/tangent.hpp"

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/rules.hpp"
#include "graph/scan.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {

Tangents::Tangents(std::span<const Expr> inputs, std::span<const Expr> changes)
    : inputs_(inputs.begin(), inputs.end()) {
  for (std::size_t i = 0; i < inputs.size(); ++i) changes_.emplace(inputs[i], changes[i]);
}

Expr Tangents::operator()(Expr x) {
  for (const Expr node : dependents({&x, 1}, inputs_)) {
    if (!changes_.contains(node)) changes_.emplace(node, push(node));
  }
  return known(x);
}

bool Tangents::moves(Expr x) const { return !dependents({&x, 1}, inputs_).empty(); }

Expr Tangents::known(Expr x) const {
  const auto found = changes_.find(x);
  return found == changes_.end() ? filled(*x->graph, 0, x->shape) : found->second;
}

/// The change in `y`, from those in its arguments.
Expr Tangents::push(Expr y) const {
  const Expr a = y->args.front();
  const Expr b = y->args.back();
  const auto with = [&](std::initializer_list<Expr> args) { return rebuild(y, args); };
  switch (y->op) {
    case Op::constant:
    case Op::data:
    case Op::input: break;
    case Op::elementwise: return push_elementwise(y);
    case Op::broadcast:
    case Op::reshape:
    case Op::concat:
    case Op::gather:
    case Op::scatter_add:
    case Op::sum_last: {
      std::vector<Expr> args;
      for (const Expr arg : y->args) args.push_back(known(arg));
      return rebuild(y, args);
    }
    case Op::lookup:
    case Op::deposit: return with({known(a), b});
    case Op::max_last: {
      const Expr greatest = equal(a, repeat_after(y, {a->shape.back()}));
      return sum_last(chain(greatest, known(a))) / sum_last(greatest);
    }
    case Op::matmul:
      if (!changes_.contains(a)) return with({a, known(b)});
      return changes_.contains(b) ? with({known(a), b}) + with({a, known(b)}) : with({known(a), b});
    case Op::cholesky: {
      // dL = L Φ(L⁻¹ dA L⁻ᵀ), where Φ is the lower triangle with its diagonal halved.
      const Expr phi = triangle(y, 1, 0.5);
      const Expr half = chain(phi, known(a));
      return matmul(y, chain(phi, solve_lower(y, transpose(solve_lower(y, half + transpose(half))))));
    }
    case Op::solve_lower:
    case Op::solve: return push_solution(y);
    case Op::eliminate: fail_internal("a sum over discrete values is differentiated only in reverse");
    case Op::rotate:
    case Op::gaussian_integral:
    case Op::gaussian_slope: fail_internal("a Gaussian integral is differentiated only in reverse");
    case Op::scan: return push_scan(y);
    case Op::linear_scan: {
      if (!changes_.contains(b)) return with({known(a), b});
      const Expr read = gather_shared(y, y->columns, b->shape);
      return with({known(a) + scatter_add_shared(chain(known(b), read), y->positions, y->shape), b});
    }
  }
  fail_internal("only a node with arguments depends on another");
}

/// The Jacobian is diagonal, so the rule that pulls an adjoint back also pushes a change forward.
Expr Tangents::push_elementwise(Expr y) const {
  Expr total = y->graph->constant(0);
  for (std::size_t which = 0; which < y->args.size(); ++which) {
    const Expr change = known(y->args[which]);
    if (is_number(change, 0)) continue;
    if (const Expr term = pull_back(y, which, broadcast(change, y->shape))) total = total + term;
  }
  return broadcast(total, y->shape);
}

/// For y = A⁻¹b, dy = A⁻¹(db - dA y).
Expr Tangents::push_solution(Expr y) const {
  const Expr a = y->args[0];
  Expr right = known(y->args[1]);
  if (changes_.contains(a)) {
    const Expr read = y->op == Op::solve ? known(a) : chain(triangle(a, 1, 1), known(a));
    right = right - matmul(read, y, y->transpose_left);
  }
  const Expr args[] = {a, right};
  return rebuild(y, args);
}

/// For y = step(y, args), dy = d step, which is a linear recurrence.
Expr Tangents::push_scan(Expr y) const {
  const ScanBody& body = *y->body;
  const Expr carried = y->graph->input(y->shape);
  std::vector<Expr> inputs{body.carry};
  std::vector<Expr> changes{carried};
  Substitution at_solution;
  at_solution.replace(body.carry, y);
  for (std::size_t i = 0; i < y->args.size(); ++i) {
    at_solution.replace(body.captures[i], y->args[i]);
    if (!changes_.contains(y->args[i])) continue;
    inputs.push_back(body.captures[i]);
    changes.push_back(known(y->args[i]));
  }
  return scan(carried, at_solution(Tangents(inputs, changes)(body.step)));
}

}  // namespace bmi::graph
