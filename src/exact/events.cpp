#include "exact/events.hpp"

#include <cmath>

#include "exact/monotone.hpp"
#include "graph/ops.hpp"

namespace bmi::exact {
namespace {

using math::Fn;

bool is_call(Expr x, Fn fn) { return x->op == graph::Op::elementwise && x->fn == fn; }

/// lower < subject < upper, where the bounds are known. The subject is continuous, so ties do not matter.
struct Event {
  Expr subject;
  Expr lower;
  Expr upper;
};

std::optional<Event> comparison_event(Expr small, Expr large) {
  const Expr far = small->graph->constant(math::infinity);
  if (!small->varies) return Event{large, small, far};
  if (large->varies) return Event{large - small, small->graph->constant(0), far};
  return is_call(small, Fn::abs) ? Event{small->args[0], -large, large} : Event{small, -far, large};
}

/// The event that `condition` is as `holds` says, if that is one interval.
std::optional<Event> event_of(Expr condition, bool holds, int depth = 0) {
  constexpr int max_depth = 8;
  if (condition->op != graph::Op::elementwise || !condition->varies || depth > max_depth) return std::nullopt;
  const Expr a = condition->args.front();
  const Expr b = condition->args.back();
  if (condition->fn == Fn::logical_not) return event_of(a, !holds, depth + 1);
  if (condition->fn == Fn::less || condition->fn == Fn::less_equal)
    return holds ? comparison_event(a, b) : comparison_event(b, a);
  if (condition->fn != (holds ? Fn::logical_and : Fn::logical_or)) return std::nullopt;
  const std::optional<Event> first = event_of(a, holds, depth + 1);
  const std::optional<Event> second = event_of(b, holds, depth + 1);
  if (!first || !second || first->subject != second->subject) return std::nullopt;
  return Event{first->subject, max(first->lower, second->lower), min(first->upper, second->upper)};
}

/// The mass of each element of `subject` in its own interval.
std::vector<double> masses(Expr subject, std::span<const Interval> intervals, const Joint& joint) {
  const std::optional<LinearRows> rows = joint.unknowns().linear_rows(subject);
  if (!rows) return MonotoneElements(subject, joint).probabilities(intervals);
  std::vector<double> result(intervals.size(), math::not_a_number);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Margin margin = joint.margin(rows->offset(i), rows->entries(i));
    if (!margin.law) continue;
    Interval between{(intervals[i].lower - margin.offset) / margin.factor,
                     (intervals[i].upper - margin.offset) / margin.factor};
    if (margin.factor < 0) std::swap(between.lower, between.upper);
    result[i] = std::exp(margin.law->log_mass(between));
  }
  return result;
}

}  // namespace

std::vector<double> probabilities_of(Expr condition, const Joint& joint) {
  condition = graph::unshaped(condition);
  std::vector<double> result(condition->size, math::not_a_number);
  for (const bool holds : {true, false}) {
    const std::optional<Event> event = event_of(condition, holds);
    if (!event) continue;
    const Values lower = exec::evaluate(broadcast(event->lower, condition->shape));
    const Values upper = exec::evaluate(broadcast(event->upper, condition->shape));
    std::vector<Interval> intervals;
    for (std::size_t i = 0; i < result.size(); ++i) intervals.push_back({(*lower)[i], (*upper)[i]});
    const std::vector<double> inside = masses(broadcast(event->subject, condition->shape), intervals, joint);
    for (std::size_t i = 0; i < result.size(); ++i) {
      const bool is_defined = !std::isnan((*lower)[i]) && !std::isnan((*upper)[i]);
      if (is_defined && std::isnan(result[i])) result[i] = holds ? inside[i] : 1 - inside[i];
    }
    if (std::ranges::none_of(result, [](double p) { return std::isnan(p); })) break;
  }
  return result;
}

}  // namespace bmi::exact
