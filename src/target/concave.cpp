#include "target/concave.hpp"

#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;

/// What is proven of a function. An affine one is both.
struct Bend {
  bool convex = false;
  bool concave = false;
  bool log_convex = false;  ///< It is positive, and its log is convex.

  bool is_affine() const { return convex && concave; }
  Bend operator-() const { return {concave, convex}; }
  Bend operator+(Bend other) const {
    return {convex && other.convex, concave && other.concave, log_convex && other.log_convex};
  }
};

constexpr Bend affine{true, true};
constexpr Bend convex{true, false};
constexpr Bend concave{false, true};

Bend signed_by(Bend bend, const graph::Range& sign) {
  if (bend.is_affine() || sign.lower >= 0) return affine + bend;
  return sign.upper <= 0 ? -bend : Bend{};
}

Bend scaled(Bend bend, Expr factor) { return factor->varies ? Bend{} : signed_by(bend, factor->range); }

class Bends {
 public:
  explicit Bends(Expr root) {
    for (const Expr x : graph::topological_order({&root, 1})) {
      if (x->varies) found_.emplace(x, derive(x));
    }
  }

  Bend of(Expr x) const { return x->varies ? found_.at(x) : affine; }

 private:
  Bend derive(Expr x) const {
    switch (x->op) {
      case Op::input: return affine;
      case Op::elementwise: return of_call(x);
      case Op::matmul: return of_product(x);
      case Op::broadcast:
      case Op::reshape:
      case Op::concat:
      case Op::gather:
      case Op::sum_last: return of_sum(x->args);
      case Op::scatter_add: return affine + of_sum(x->args);
      case Op::max_last: return convex + of_sum(x->args);
      case Op::solve_lower: return !x->args[0]->varies && of(x->args[1]).is_affine() ? affine : Bend{};
      default: return {};
    }
  }

  Bend of_call(Expr x) const {
    const Expr a = x->args[0];
    switch (x->fn) {
      case Fn::add: return of_sum(x->args);
      case Fn::subtract: return of(a) + -of(x->args[1]);
      case Fn::negate: return -of(a);
      case Fn::multiply:
      case Fn::chain: return of_product(x);
      case Fn::divide: return scaled(of(a), x->args[1]);
      case Fn::select: return a->varies ? Bend{} : of_sum(x->args);
      case Fn::square:
      case Fn::abs: return convex + signed_by(of(a), a->range);
      case Fn::frozen:
        return is_call(a, Fn::min) ? affine : Bend{};  // The shift of a softmax, which cancels.
      case Fn::exp: return {.convex = of(a).convex, .log_convex = of(a).convex};
      case Fn::log: return of(a).log_convex ? convex : concave + of(a);
      // These rise with each argument.
      case Fn::expm1:
      case Fn::softplus:
      case Fn::log_add_exp:
      case Fn::max: return convex + of_sum(x->args);
      case Fn::log1p:
      case Fn::sqrt:
      case Fn::log_inv_probit:
      case Fn::min: return concave + of_sum(x->args);
      default: return {};
    }
  }

  Bend of_product(Expr x) const {
    const std::size_t known = x->args[0]->varies ? 1 : 0;
    return scaled(of(x->args[1 - known]), x->args[known]);
  }

  Bend of_sum(std::span<const Expr> terms) const {
    Bend all{true, true, true};
    for (const Expr term : terms) all = all + of(term);
    return all;
  }

  std::unordered_map<Expr, Bend> found_;
};

}  // namespace

bool is_concave(Expr x) { return Bends(x).of(x).concave; }

}  // namespace bmi::target
