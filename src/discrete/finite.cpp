#include "discrete/finite.hpp"

#include <algorithm>
#include <cmath>

#include "exec/program.hpp"
#include "graph/ops.hpp"

namespace bmi::discrete {
namespace {

constexpr double max_states = 1 << 24;

}  // namespace

Values bounds(Expr value, Expr bound, double otherwise) {
  const bool is_known = bound && !bound->varies;
  return exec::evaluate(graph::broadcast(is_known ? bound : value->graph->constant(otherwise), value->shape));
}

bool Finite::add(const model::Site& site) {
  const Expr value = site.value;
  const dist::Support support = dist::support(*value->graph, site.distribution);
  if (support.kind != dist::Support::Kind::integer) return false;
  const Values lower = bounds(value, support.lower, value->range.lower);
  const Values upper = bounds(value, support.upper, value->range.upper);
  for (std::size_t i = 0; i < value->size; ++i) {
    if (!((*upper)[i] - (*lower)[i] < max_states)) return false;
  }
  inputs.push_back(value);
  for (std::size_t i = 0; i < value->size; ++i) {
    lowest.push_back(std::ceil((*lower)[i]));
    states.push_back(1 + static_cast<std::int32_t>(std::max((*upper)[i] - lowest.back(), 0.0)));
  }
  return true;
}

}  // namespace bmi::discrete
