#include "graph/structure.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "graph/build.hpp"

namespace bmi::graph {
namespace {

using math::Fn;

bool is_diagonal(Expr x, std::size_t order) {
  return x->op == Op::scatter_add && std::ranges::all_of(*x->positions, [&](std::int32_t at) {
           return index(at) / order % order == index(at) % order;
         });
}

/// What transposing multiplies a matrix by, or 0 if it does more than that.
using Parity = int;

/// Whether `agree` holds of the places of each element and its mirror image.
bool holds_of_mirror_images(std::size_t size, std::size_t order, auto agree) {
  for (std::size_t first = 0; first < size; first += order * order) {
    for (std::size_t i = 0; i < order; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        if (!agree(first + i * order + j, first + j * order + i)) return false;
      }
    }
  }
  return true;
}

class Parities {
 public:
  Parities(std::size_t order, Values (*evaluate)(Expr)) : order_(order), evaluate_(evaluate) {}

  Parity of(Expr x, int depth = 0) {
    x = unshaped(x);
    if (is_scalar(x) || x->op == Op::broadcast) return 1;
    if (const auto found = known_.find(x); found != known_.end()) return found->second;
    const Parity parity = depth == max_depth ? 0 : x->varies ? by_form(x, depth + 1) : by_values(x);
    return known_[x] = parity;
  }

 private:
  static constexpr int max_depth = 64;

  Parity by_values(Expr x) const {
    const Values values = evaluate_(x);
    for (const Parity parity : {1, -1}) {
      const auto agree = [&](std::size_t i, std::size_t j) { return (*values)[i] == parity * (*values)[j]; };
      if (holds_of_mirror_images(x->size, order_, agree)) return parity;
    }
    return 0;
  }

  /// Whether each is the transpose of the other, as v[i] and v[j] are.
  bool are_transposes(Expr a, Expr b) const {
    if (a->op != Op::gather || b->op != Op::gather || a->args != b->args || a->size != b->size) return false;
    const Positions& left = *a->positions;
    const Positions& right = *b->positions;
    return holds_of_mirror_images(a->size, order_, [&](std::size_t i, std::size_t j) {
      return left[i] == right[j] && left[j] == right[i];
    });
  }

  Parity by_form(Expr x, int depth) {
    if (is_diagonal(x, order_) || (is_gram(x) && x->shape.back() == order_) || are_transposes(x, x)) return 1;
    if (x->op != Op::elementwise) return 0;
    const Expr a = x->args.front();
    const Expr b = x->args.back();
    switch (x->fn) {
      case Fn::negate:
      case Fn::sin: return of(a, depth);
      case Fn::square:
      case Fn::abs:
      case Fn::cos: return of(a, depth) == 0 ? 0 : 1;
      case Fn::multiply:
      case Fn::chain: return are_transposes(a, b) ? 1 : of(a, depth) * of(b, depth);
      case Fn::divide: return of(a, depth) * of(b, depth);
      case Fn::add:
      case Fn::subtract:
        if (are_transposes(a, b)) return x->fn == Fn::add ? 1 : -1;
        return of(a, depth) == of(b, depth) ? of(a, depth) : 0;
      default: return std::ranges::all_of(x->args, [&](Expr arg) { return of(arg, depth) == 1; }) ? 1 : 0;
    }
  }

  std::size_t order_;
  Values (*evaluate_)(Expr);
  std::unordered_map<Expr, Parity> known_;
};

}  // namespace

bool is_lower_triangular(Expr x) {
  while (x->op == Op::solve_lower && !x->transpose_left) x = x->args[1];
  const std::size_t order = x->shape.back();
  return x->shape[x->shape.size() - 2] == order && (x->op == Op::cholesky || is_diagonal(x, order));
}

bool is_identity_matrix(Expr x) {
  while (x->op == Op::cholesky) x = x->args[0];
  const std::size_t order = x->shape.back();
  return is_diagonal(x, order) && is_number(x->args[0], 1) && x->positions->size() * order == x->size &&
         std::ranges::adjacent_find(*x->positions, std::greater_equal()) == x->positions->end();
}

bool is_gram(Expr x) {
  return x->op == Op::matmul && x->args[0] == x->args[1] && x->transpose_left != x->transpose_right;
}

bool is_symmetric_by_form(Expr x, Values (*evaluate)(Expr)) {
  return Parities(x->shape.back(), evaluate).of(x) == 1;
}

}  // namespace bmi::graph
