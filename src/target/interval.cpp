#include <algorithm>
#include <cmath>

#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"
#include "target/transform.hpp"

namespace bmi::target {
namespace {

using graph::infinity;

/// One end of an interval.
struct Bound {
  Expr at;      ///< Empty when every element is unbounded.
  Expr finite;  ///< A condition; empty when it holds throughout.
};

bool mentions_infinity(Expr x) {
  return std::ranges::any_of(graph::topological_order({&x, 1}), [](Expr node) {
    return node->values && std::ranges::any_of(*node->values, [](double v) { return std::isinf(v); });
  });
}

/// A known bound becomes a literal, so that the simplifier can see a 0 or a 1.
Expr as_literal(Expr bound) {
  const std::vector<double> values = exec::evaluate(bound)->copy();
  const bool uniform =
      !values.empty() && std::ranges::all_of(values, [&](double v) { return v == values[0]; });
  return uniform ? bound->graph->constant(values[0]) : bound->graph->constant(bound->shape, values);
}

Bound classify(Expr bound) {
  if (!bound) return {};
  if (!bound->varies) bound = as_literal(bound);
  if (const auto number = graph::uniform_value(bound); number && std::isinf(*number)) return {};
  if (!mentions_infinity(bound)) return {.at = bound};
  const Expr finite = abs(bound) < infinity;
  return {.at = select(finite, bound, 0.0), .finite = finite};
}

Transform unbounded(Expr u, Expr x) { return {u, u, u->graph->constant(0), x}; }

Transform above(Expr u, Expr x, Expr lower) { return {u, lower + exp(u), u, log(x - lower)}; }

Transform below(Expr u, Expr x, Expr upper) { return {u, upper - exp(u), u, log(upper - x)}; }

Transform between(Expr u, Expr x, Expr lower, Expr upper) {
  const Expr width = upper - lower;
  // Measured from an end that is 0, values keep their digits however close to it they come.
  const Expr value =
      graph::uniform_value(upper) == 0.0 ? lower * inv_logit(-u) : lower + width * inv_logit(u);
  return {u, value, log(width) - softplus(u) - softplus(-u), log(x - lower) - log(upper - x)};
}

Transform choose(Expr condition, const Transform& yes, const Transform& no) {
  const auto pick = [&](Expr a, Expr b) {
    return graph::broadcast(select(condition, a, b), yes.value->shape);
  };
  return {yes.coordinates, pick(yes.value, no.value), pick(yes.log_jacobian, no.log_jacobian),
          pick(yes.inverse, no.inverse)};
}

Transform within(Expr u, Expr x, const Bound& lower, const Bound& upper) {
  if (lower.finite) return choose(lower.finite, within(u, x, {lower.at}, upper), within(u, x, {}, upper));
  if (upper.finite) return choose(upper.finite, within(u, x, lower, {upper.at}), within(u, x, lower, {}));
  if (lower.at && upper.at) return between(u, x, lower.at, upper.at);
  if (lower.at) return above(u, x, lower.at);
  if (upper.at) return below(u, x, upper.at);
  return unbounded(u, x);
}

}  // namespace

Transform interval_transform(Expr value, Expr lower, Expr upper) {
  return within(value->graph->input(value->shape), value, classify(lower), classify(upper));
}

}  // namespace bmi::target
