#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/rules.hpp"
#include "graph/simplify.hpp"

namespace bmi::graph {
namespace {

using math::Fn;

constexpr std::size_t max_arity = 3;

enum class Stabilise : bool { no, yes };

bool commutes(Fn fn) {
  constexpr std::array commutative{Fn::add,        Fn::multiply,    Fn::chain,       Fn::equal, Fn::not_equal,
                                   Fn::logical_or, Fn::logical_and, Fn::log_add_exp, Fn::lbeta};
  return std::ranges::find(commutative, fn) != commutative.end();
}

const Shape& common_shape(std::span<const Expr> operands) {
  Expr shaped = operands[0];
  for (const Expr operand : operands.subspan(1)) {
    if (is_scalar(operand)) continue;
    ensure(is_scalar(shaped) || shaped->shape == operand->shape,
           "the operands of a function are scalars or of one shape");
    shaped = operand;
  }
  return shaped->shape;
}

/// The scalar that `x` repeats, or else `x`.
Expr unrepeated(Expr x) {
  if (x->op == Op::broadcast) return x->args[0];
  if (is_scalar(x)) return x;
  const std::optional<double> value = uniform_value(x);
  return value ? x->graph->constant(*value) : x;
}

Expr folded(Fn fn, std::span<const Expr> args) {
  std::array<double, max_arity> values{};
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (args[i]->op != Op::constant || !is_scalar(args[i])) return {};
    values[i] = args[i]->values->front();
  }
  return args[0]->graph->constant(math::function(fn).apply(values[0], values[1], values[2]));
}

Expr node_of(Fn fn, std::span<Expr> args) {
  if (commutes(fn) && args[1]->id < args[0]->id) std::swap(args[0], args[1]);
  std::array<Range, max_arity> ranges;
  for (std::size_t i = 0; i < args.size(); ++i) ranges[i] = args[i]->range;
  Graph& graph = *args[0]->graph;
  return graph.intern({.op = Op::elementwise,
                       .fn = fn,
                       .shape = common_shape(args),
                       .range = range_of(fn, std::span(ranges).first(args.size())),
                       .args = {args.begin(), args.end()}});
}

Expr build(Fn fn, std::span<const Expr> operands, Stabilise stabilise);

/// f(x[i]) = f(x)[i], which is less work when x is the smaller.
Expr under_gather(Fn fn, std::span<const Expr> args, Stabilise stabilise) {
  const Expr x = args[0];
  if (args.size() != 1 || x->op != Op::gather || x->args[0]->size > x->size) return {};
  return gather_shared(build(fn, x->args, stabilise), x->positions, x->shape);
}

Expr build(Fn fn, std::span<const Expr> operands, Stabilise stabilise) {
  ensure(std::ssize(operands) == math::function(fn).arity, "a function has as many operands as it takes");
  const Shape& shape = common_shape(operands);
  if (size_of(shape) == 0) return operands[0]->graph->constant(shape, {});

  std::array<Expr, max_arity> room;
  const std::span args = std::span(room).first(operands.size());
  std::ranges::transform(operands, args.begin(), unrepeated);
  Expr result = folded(fn, args);
  if (!result) result = by_identity(fn, args);
  if (!result && stabilise == Stabilise::yes) result = stabilised(fn, args);
  if (!result) result = under_gather(fn, args, stabilise);
  if (!result) result = node_of(fn, args);
  return result->shape == shape ? result : broadcast(result, shape);
}

}  // namespace

Expr apply(Fn fn, std::span<const Expr> operands) { return build(fn, operands, Stabilise::yes); }

Expr apply(Fn fn, std::initializer_list<Operand> operands) {
  const auto* with_graph = std::ranges::find_if(operands, &Operand::graph);
  ensure(with_graph != operands.end(), "a function has an expression among its operands");
  std::array<Expr, max_arity> args;
  std::size_t count = 0;
  for (const Operand& operand : operands) args.at(count++) = operand.in(*with_graph->graph());
  return build(fn, std::span(args).first(count), Stabilise::yes);
}

Expr apply_unstabilised(Fn fn, Expr operand) { return build(fn, {&operand, 1}, Stabilise::no); }

}  // namespace bmi::graph
