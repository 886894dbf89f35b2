#include "model/lowering/filter.hpp"

#include <unordered_map>

#include "base/diagnostic.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/passes.hpp"

namespace bmi::model {
namespace {

constexpr std::string_view what = "a condition in brackets";

}  // namespace

bool is_filter(const Value& index, const Axis& axis, std::string_view array, Span where) {
  const bool lines_up = fits(index.axes, {axis});
  if (index.is_condition) {
    if (lines_up || (axis.levels && axis.levels->are_conditions())) return lines_up;
    fail(where,
         format("this condition is {}, so it cannot choose from '{}', which has {}", describe(index.axes),
                array, describe(Axes{axis})),
         axis.levels ? format("look up an element for each row first, as in {}[{}][{}]", array,
                              axis.levels->source(), where.text())
                     : "to choose between two elements by it, add 1");
  }
  // Data write true and false as 1 and 0, and 0 is no position.
  const graph::Range& range = index.expr->range;
  if (!lines_up || axis.levels || index.levels || index.is_axis || index.expr->varies ||
      !range.is_condition())
    return false;
  if (range.lower == 0 || axis.kind == Axis::Kind::rows) return true;
  if (axis.size < 2) return false;
  fail(where, "this index is 1 throughout, which could mean every element or the first one repeated",
       format("write {0}[{1} == 1] for every element, or {0}[1]", array, where.text()));
}

Selector filter(const Scope& at, const Value& condition, Span where) {
  const Values holds = decided(at, condition.expr, where, what);
  const std::size_t length = condition.size();
  std::vector<std::uint64_t> counts(condition.per_pass ? at.passes() : 1);
  Selector selector{.layout = {.per_pass = condition.per_pass}};
  for (std::size_t i = 0; i < holds->size(); ++i) {
    if ((*holds)[i] == 0) continue;
    selector.places.push_back(static_cast<std::int32_t>(i % length));
    ++counts[i / length];
  }
  selector.layout.axes = {Axis::of_choice(common_length(at, counts, where))};
  return selector;
}

std::optional<Selector> filter_by_group(const Scope& at, const syntax::Expr& index, const Axis& axis) {
  const auto* comparison = std::get_if<syntax::Comparison>(&index.node);
  if (!at.frame || !comparison || comparison->ops != std::vector{syntax::Operator::equal}) return {};
  Value column = lower(at, comparison->operands[0]);
  Value key = lower(at, comparison->operands[1]);
  if (column.per_pass) std::swap(column, key);
  if (column.per_pass || !fits(column.axes, {axis}) || !key.per_pass || !key.axes.empty()) return {};
  if (compare_as_labels(column, key)) std::tie(column, key) = comparable_labels(at, column, key, index.span);
  if (column.per_pass) std::swap(column, key);

  const Values keys = known(at, key.expr, index.span, what);
  const Values cells = known(at, column.expr, index.span, what);
  std::unordered_map<double, Positions> members;
  for (const double each : *keys) members[each];
  for (std::size_t row = 0; row < cells->size(); ++row) {
    const auto group = members.find((*cells)[row]);
    if (group != members.end()) group->second.push_back(static_cast<std::int32_t>(row));
  }
  std::vector<std::uint64_t> counts;
  for (const double each : *keys) counts.push_back(members[each].size());
  Selector selector{.layout = {{Axis::of_choice(common_length(at, counts, index.span))}, true}};
  check_size({counts.size(), counts[0]}, index.span);
  for (const double each : *keys)
    selector.places.insert(selector.places.end(), members[each].begin(), members[each].end());
  return selector;
}

}  // namespace bmi::model
