#include "graph/differentiate.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/rotations.hpp"
#include "graph/rules.hpp"
#include "graph/scan.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {
namespace {

/// The terms of the adjoint of one node, as its users hand them in.
class Adjoint {
 public:
  void add(Expr term) {
    if (!is_number(term, 0)) terms_.push_back(term);
  }

  /// Adds what comes back through a gather. Small ones share a scatter, or each would cost as much as the
  /// whole of the source; a large one keeps its own, which fuses with the work that feeds it.
  void add_gathered(Expr term, Expr gathered) {
    const Expr source = gathered->args[0];
    if (term->size >= 64 && 8 * term->size >= source->size) {
      add(scatter_add_shared(term, gathered->positions, source->shape));
    } else {
      pieces_.push_back(term);
      places_.insert(places_.end(), gathered->positions->begin(), gathered->positions->end());
    }
  }

  /// The sum of the terms, which is empty if there are none. It uses them up.
  Expr total(const Shape& shape) {
    if (!pieces_.empty()) add(scatter_add(concat(pieces_), std::move(places_), shape));
    if (shape.empty() && terms_.size() > 8) return sum(concat(terms_));
    Expr result;
    for (const Expr term : terms_) result = result ? result + term : term;
    return result;
  }

 private:
  std::vector<Expr> terms_;
  std::vector<Expr> pieces_;
  Positions places_;
};

/// `result`, without its NaNs in each matrix whose `adjoint` is all zeros: a factorisation that fails in a
/// branch that is not taken must not spoil the gradient.
Expr unless_unused(Expr result, Expr adjoint) {
  const Shape batch = without_last(adjoint->shape, 2);
  const Expr used = sum_last(reshape(abs(adjoint), joined(batch, {adjoint->size / size_of(batch)})));
  const Expr everywhere = reshape(repeat_after(used, {result->size / used->size}), result->shape);
  return select(logical_or(everywhere, equal(result, result)), result, 0.0);
}

/// c, if `x` is plainly c times `base` for a scalar c.
Expr ratio_of(Expr x, Expr base) {
  std::vector<Expr> moves;
  for (; x->op == Op::reshape || x->op == Op::gather; x = x->args[0]) moves.push_back(x);
  Expr factor = x->graph->constant(1);
  if (is_call(x, math::Fn::negate)) {
    factor = -factor;
    x = x->args[0];
  } else if (is_call(x, math::Fn::chain) || is_call(x, math::Fn::multiply)) {
    const std::size_t side = is_scalar(x->args[0]) ? 0 : 1;
    factor = x->args[side];
    x = x->args[1 - side];
  }
  if (!is_scalar(factor)) return {};
  for (; !moves.empty(); moves.pop_back()) x = rebuild(moves.back(), {&x, 1});
  return x == base ? factor : Expr();
}

/// One sweep from an expression back to the inputs that were asked for.
class ReverseSweep {
 public:
  ReverseSweep(Expr y, std::span<const Expr> inputs)
      : y_(y), inputs_(inputs), order_(dependents({&y, 1}, inputs)) {
    for (const Expr node : order_) adjoints_.try_emplace(node);
  }

  std::vector<Expr> run(Expr seed) {
    std::unordered_map<Expr, Expr> results;
    for (const Expr input : inputs_) results[input] = filled(*y_->graph, 0, input->shape);
    if (wanted(y_)) add(y_, broadcast(seed, y_->shape));
    for (auto node = order_.rbegin(); node != order_.rend(); ++node) {
      const Expr adjoint = adjoints_.at(*node).total((*node)->shape);
      if (!adjoint) continue;
      if (const auto input = results.find(*node); input != results.end()) {
        input->second = adjoint;
      } else {
        pull(*node, adjoint);
      }
    }
    std::vector<Expr> gradients;
    for (const Expr input : inputs_) gradients.push_back(results.at(input));
    return gradients;
  }

 private:
  bool wanted(Expr x) const { return adjoints_.contains(x); }
  void add(Expr x, Expr term) { adjoints_.at(x).add(term); }

  /// Hands the adjoint of `y` on to its arguments, of which one at least is wanted.
  void pull(Expr y, Expr adjoint) {
    const Expr x = y->args[0];
    switch (y->op) {
      case Op::constant:
      case Op::data:
      case Op::input: return;
      case Op::elementwise: return pull_elementwise(y, adjoint);
      case Op::broadcast: return add(x, sum(adjoint));
      case Op::reshape: return add(x, reshape(adjoint, x->shape));
      case Op::concat: return pull_concat(y, adjoint);
      case Op::gather:
        return pull_log_determinant(y, adjoint) ? void() : adjoints_.at(x).add_gathered(adjoint, y);
      case Op::scatter_add: return add(x, gather_shared(adjoint, y->positions, x->shape));
      case Op::lookup: return wanted(x) ? add(x, deposit(adjoint, y->args[1], x->shape)) : void();
      case Op::deposit: return pull_deposit(y, adjoint);
      case Op::sum_last: return add(x, repeat_after(adjoint, {x->shape.back()}));
      case Op::max_last: return pull_max(y, adjoint);
      case Op::matmul: return pull_matmul(y, adjoint);
      case Op::cholesky: return pull_cholesky(y, adjoint);
      case Op::solve_lower:
      case Op::solve: return pull_solution(y, adjoint);
      case Op::scan: return pull_scan(y, adjoint);
      case Op::linear_scan: return pull_linear_scan(y, adjoint);
      case Op::eliminate: return pull_elimination(y, adjoint);
      case Op::gaussian_integral: return add(x->args[0], chain(adjoint, gaussian_integral_slope(x)));
      case Op::rotate:
      case Op::gaussian_slope: fail_internal("a Gaussian integral is differentiated only once");
    }
  }

  void pull_elementwise(Expr y, Expr adjoint) {
    for (std::size_t which = 0; which < y->args.size(); ++which) {
      const Expr x = y->args[which];
      const Expr term = wanted(x) ? pull_back(y, which, adjoint) : Expr();
      if (term) add(x, is_scalar(x) ? sum(broadcast(term, y->shape)) : broadcast(term, y->shape));
    }
  }

  void pull_concat(Expr y, Expr adjoint) {
    for (std::size_t i = 0; i < y->args.size(); ++i) {
      const Expr part = y->args[i];
      if (wanted(part)) add(part, slice(adjoint, index((*y->positions)[i]), part->shape));
    }
  }

  void pull_deposit(Expr y, Expr adjoint) {
    const Expr x = y->args[0];
    const Expr at = y->args[1];
    if (!wanted(x)) return;
    const Expr not_negative = at >= 0.0;
    const Expr inside = logical_and(not_negative, at < static_cast<double>(y->size));
    add(x, reshape(select(inside, lookup(adjoint, at), 0.0), x->shape));
  }

  /// Elements that tie for the maximum share its adjoint.
  void pull_max(Expr y, Expr adjoint) {
    const Expr x = y->args[0];
    const Shape row{x->shape.back()};
    const Expr greatest = equal(x, repeat_after(y, row));
    add(x, chain(greatest, repeat_after(adjoint / sum_last(greatest), row)));
  }

  void pull_matmul(Expr y, Expr adjoint) {
    const Expr a = y->args[0];
    const Expr b = y->args[1];
    const bool a_turned = y->transpose_left;
    const bool b_turned = y->transpose_right;
    if (wanted(a))
      add(a, a_turned ? matmul(b, adjoint, b_turned, true) : matmul(adjoint, b, false, !b_turned));
    if (wanted(b))
      add(b, b_turned ? matmul(adjoint, a, true, a_turned) : matmul(a, adjoint, !a_turned, false));
  }

  /// Murray (2016): with Φ the lower triangle, its diagonal halved, and S = L⁻ᵀ Φ(LᵀL̄) L⁻¹, the adjoint of
  /// the lower triangle, which is all that is read, is Φ(S + Sᵀ).
  void pull_cholesky(Expr l, Expr adjoint) {
    const Expr phi = triangle(l, 1, 0.5);
    const Expr half = solve_lower(l, chain(phi, matmul(l, adjoint, true)), true);
    const Expr s = solve_lower(l, transpose(half), true);
    add(l->args[0], unless_unused(chain(phi, s + transpose(s)), adjoint));
  }

  // A normal density uses the factor L of a matrix K for its determinant and for a sum of squares. The
  // adjoints of those go straight to K, in a sixth of the operations that they would take through L.

  /// Where `y` is the diagonal of L and its adjoint that of c Σ log y, K gains c Φ(K⁻¹). Otherwise false.
  bool pull_log_determinant(Expr y, Expr adjoint) {
    const Expr l = y->args[0];
    const Expr factor = l->op == Op::cholesky && y == diagonal(l) ? ratio_of(adjoint, 1.0 / y) : Expr();
    if (!factor) return false;
    const Expr inverse = solve_lower(l, diagonal_matrix(filled(*l->graph, 1, y->shape)));
    add(l->args[0], chain(triangle(l, 1, 0.5), chain(factor, matmul(inverse, inverse, true))));
    return true;
  }

  /// Where y = L⁻¹b has the adjoint c y, K gains -c Φ(wwᵀ), with w = L⁻ᵀy. Otherwise false.
  bool pull_sum_of_squares(Expr y, Expr adjoint) {
    const Expr l = y->args[0];
    const bool whitens = y->op == Op::solve_lower && !y->transpose_left && l->op == Op::cholesky && wanted(l);
    const Expr factor = whitens ? ratio_of(adjoint, y) : Expr();
    if (!factor) return false;
    const Expr w = solve_lower(l, y, true);
    if (wanted(y->args[1])) add(y->args[1], chain(factor, w));
    add(l->args[0], chain(triangle(l, 1, 0.5), chain(-factor, matmul(w, w, false, true))));
    return true;
  }

  /// For y = A⁻¹b, b̄ = A⁻ᵀȳ and Ā = -b̄yᵀ.
  void pull_solution(Expr y, Expr adjoint) {
    if (pull_sum_of_squares(y, adjoint)) return;
    const Expr a = y->args[0];
    const Expr b = y->args[1];
    const bool triangular = y->op == Op::solve_lower;
    const Expr back = triangular ? solve_lower(a, adjoint, !y->transpose_left) : solve(transpose(a), adjoint);
    if (wanted(b)) add(b, a->varies ? unless_unused(back, adjoint) : back);
    if (!wanted(a)) return;
    const Expr outer = y->transpose_left ? matmul(y, back, false, true) : matmul(back, y, false, true);
    add(a, unless_unused(triangular ? chain(triangle(a, -1, -1), outer) : -outer, adjoint));
  }

  /// For y = step(y, args), the adjoint λ of the step solves λ = ȳ + λ ∂step/∂y, which is a linear
  /// recurrence.
  void pull_scan(Expr y, Expr adjoint) {
    const ScanBody& body = *y->body;
    std::vector<Expr> args;
    std::vector<Expr> inputs{body.carry};
    Substitution at_solution;
    at_solution.replace(body.carry, y);
    for (std::size_t i = 0; i < y->args.size(); ++i) {
      at_solution.replace(body.captures[i], y->args[i]);
      if (!wanted(y->args[i])) continue;
      args.push_back(y->args[i]);
      inputs.push_back(body.captures[i]);
    }
    const Expr lambda = y->graph->input(y->shape);
    const std::vector<Expr> pulled = vector_jacobian(body.step, lambda, inputs);
    Substitution solved = at_solution;
    solved.replace(lambda, scan(lambda, adjoint + at_solution(pulled[0])));
    for (std::size_t i = 0; i < args.size(); ++i) add(args[i], solved(pulled[i + 1]));
  }

  void pull_linear_scan(Expr y, Expr adjoint) {
    const Expr offset = y->args[0];
    const Expr coefficients = y->args[1];
    const std::size_t count = coefficients->size;
    const Expr backwards =
        gather(coefficients, tabulate(count, [&](std::size_t k) { return count - 1 - k; }), {count});
    const Expr lambda = linear_scan(adjoint, backwards, Positions(y->columns->rbegin(), y->columns->rend()),
                                    Positions(y->positions->rbegin(), y->positions->rend()));
    if (wanted(offset)) add(offset, lambda);
    if (!wanted(coefficients)) return;
    const Expr read = gather_shared(y, y->columns, {count});
    add(coefficients, chain(gather_shared(lambda, y->positions, {count}), read));
  }

  void pull_elimination(Expr y, Expr adjoint) {
    const auto reads_more = [&](Expr user) {
      return std::ranges::count(user->args, y) > 0 &&
             (user->op != Op::gather || *user->positions != Positions{0});
    };
    ensure(std::ranges::none_of(order_, reads_more),
           "a sum over discrete values is differentiated only once");
    const Expr tables = y->args[0];
    add(tables, chain(slice(adjoint, 0, {}), slice(y, 1, tables->shape)));
  }

  Expr y_;
  std::span<const Expr> inputs_;
  std::vector<Expr> order_;
  std::unordered_map<Expr, Adjoint> adjoints_;
};

}  // namespace

std::vector<Expr> vector_jacobian(Expr y, Expr adjoint, std::span<const Expr> inputs) {
  return ReverseSweep(y, inputs).run(adjoint);
}

std::vector<Expr> gradient(Expr y, std::span<const Expr> inputs) {
  return vector_jacobian(y, y->graph->constant(1), inputs);
}

std::vector<Expr> gradient_where_continuous(Expr y, std::span<const Expr> inputs, double otherwise) {
  std::vector<Expr> continuous;
  std::ranges::copy_if(inputs, std::back_inserter(continuous),
                       [](Expr input) { return !input->range.whole; });
  const std::vector<Expr> slopes = gradient(y, continuous);
  std::vector<Expr> result;
  std::size_t next = 0;
  for (const Expr input : inputs)
    result.push_back(input->range.whole ? filled(*y->graph, otherwise, input->shape) : slopes[next++]);
  return result;
}

}  // namespace bmi::graph
