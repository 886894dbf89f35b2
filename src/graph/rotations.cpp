#include "graph/rotations.hpp"

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"

namespace bmi::graph {

Expr rotate(std::shared_ptr<const Rotations> plan, Expr entries) {
  ensure(entries->size == plan->entries, "rotations are given every entry of their matrix");
  return entries->graph->intern(
      {.op = Op::rotate, .shape = {plan->slots}, .args = {flatten(entries)}, .rotations = std::move(plan)});
}

Expr log_gaussian_integral(Expr rotated) {
  return rotated->graph->intern(
      {.op = Op::gaussian_integral, .args = {rotated}, .rotations = rotated->rotations});
}

Expr gaussian_integral_slope(Expr rotated) {
  return rotated->graph->intern({.op = Op::gaussian_slope,
                                 .shape = {rotated->rotations->entries},
                                 .args = {rotated},
                                 .rotations = rotated->rotations});
}

}  // namespace bmi::graph
