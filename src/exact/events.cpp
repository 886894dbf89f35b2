#include "exact/events.hpp"

#include <algorithm>
#include <cmath>

#include "exact/monotone.hpp"
#include "graph/build.hpp"
#include "graph/ops.hpp"

namespace bmi::exact {
namespace {

using math::Fn;

/// For more elements than this, draws are quicker.
constexpr std::size_t max_quadratures = 2000;

/// lower < subject < upper, where the bounds are known. There are no ties: the subject is continuous,
/// or else it is whole and the bounds lie halfway between its values.
struct Event {
  Expr subject;
  Expr lower;
  Expr upper;
};

Event between(Expr subject, Expr lower, Expr upper, bool strictly) {
  if (!subject->range.whole) return {subject, lower, upper};
  if (strictly) return {subject, floor(lower) + 0.5, ceil(upper) - 0.5};
  return {subject, ceil(lower) - 0.5, floor(upper) + 0.5};
}

Event comparison_event(Expr small, Expr large, bool strictly) {
  const Expr far = small->graph->constant(math::infinity);
  if (!small->varies) return between(large, small, far, strictly);
  if (large->varies) return between(large - small, small->graph->constant(0), far, strictly);
  if (is_call(small, Fn::abs)) return between(small->args[0], -large, large, strictly);
  return between(small, -far, large, strictly);
}

/// The event that `condition` is as `holds` says, if that is one interval.
std::optional<Event> event_of(Expr condition, bool holds, int depth = 0) {
  constexpr int max_depth = 8;
  if (condition->op != graph::Op::elementwise || !condition->varies || depth > max_depth) return std::nullopt;
  const Expr a = condition->args.front();
  const Expr b = condition->args.back();
  if (condition->fn == Fn::logical_not) return event_of(a, !holds, depth + 1);
  if (condition->fn == Fn::less || condition->fn == Fn::less_equal)
    return comparison_event(holds ? a : b, holds ? b : a, holds == (condition->fn == Fn::less));
  if (condition->fn == (holds ? Fn::equal : Fn::not_equal) && a->varies != b->varies)
    return a->varies ? between(a, b, b, false) : between(b, a, a, false);
  if (condition->fn != (holds ? Fn::logical_and : Fn::logical_or)) return std::nullopt;
  const std::optional<Event> first = event_of(a, holds, depth + 1);
  const std::optional<Event> second = event_of(b, holds, depth + 1);
  if (!first || !second || first->subject != second->subject) return std::nullopt;
  return Event{first->subject, max(first->lower, second->lower), min(first->upper, second->upper)};
}

/// The chance that offset + factor x, where x has the law of `margin`, is in the interval.
double mass_of(const Margin& margin, Interval interval) {
  Interval ends{(interval.lower - margin.offset) / margin.factor,
                (interval.upper - margin.offset) / margin.factor};
  if (margin.factor < 0) std::swap(ends.lower, ends.upper);
  return std::exp(margin.law->log_mass(ends));
}

/// The same for a sum of two independent parts; NaN unless quadrature converges. It runs over the narrower
/// part, across which the chance for the wider one changes gently.
double mass_of_sum(Margin narrow, Margin wide, Interval interval) {
  for (const Margin* part : {&narrow, &wide}) {
    if (!part->law || part->law->is_discrete()) return math::not_a_number;
  }
  if (!(narrow.sd <= wide.sd)) std::swap(narrow, wide);
  QuadratureValues values = quadrature_points(*narrow.law);
  for (double& value : values) {
    const double shift = narrow.offset + narrow.factor * value;
    value = mass_of(wide, {interval.lower - shift, interval.upper - shift});
  }
  const Moments chance = moments_of(values);
  return chance.converged ? std::clamp(chance.mean, 0.0, 1.0) : math::not_a_number;
}

/// The mass of each element of `subject` in its own interval.
std::vector<double> masses(Expr subject, std::span<const Interval> intervals, const Joint& joint) {
  const std::optional<LinearRows> rows = joint.unknowns().linear_rows(subject);
  if (!rows) return MonotoneElements(subject, joint).probabilities(intervals);
  std::vector<double> result(intervals.size(), math::not_a_number);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Margin margin = joint.margin(rows->offset(i), rows->entries(i));
    if (margin.law) {
      if (!margin.law->is_discrete() || subject->range.whole) result[i] = mass_of(margin, intervals[i]);
    } else if (result.size() <= max_quadratures) {
      const std::vector<Margin> parts = joint.parts(rows->entries(i));
      const Interval rest{intervals[i].lower - rows->offset(i), intervals[i].upper - rows->offset(i)};
      if (parts.size() == 2) result[i] = mass_of_sum(parts[0], parts[1], rest);
    }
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
