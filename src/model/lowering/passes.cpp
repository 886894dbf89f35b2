#include "model/lowering/passes.hpp"

#include <algorithm>

#include "graph/ops.hpp"
#include "model/lowering/convert.hpp"
#include "model/positions.hpp"

namespace bmi::model {

Value take_passes(const Value& value, const Positions& passes) {
  Value taken = value;
  if (value.distribution) {
    DistributionCall call = *value.distribution;
    for (Value& arg : call.args) arg = take_passes(arg, passes);
    for (Value& part : call.parts) part = take_passes(part, passes);
    taken.distribution = std::make_shared<const DistributionCall>(std::move(call));
  } else if (value.per_pass) {
    Shape shape = value.expr->shape;
    shape[0] = passes.size();
    taken.expr = graph::gather(value.expr, row_positions(passes, value.size()), shape);
  }
  return taken;
}

Value merge_parts(const Scope& at, std::span<const Value> parts, const Positions& part_of,
                  const Positions& pass_in_part, Span where) {
  std::map<std::int32_t, std::size_t> place_of_part;
  std::vector<Value> taken;
  for (const std::int32_t part : part_of) {
    if (place_of_part.try_emplace(part, taken.size()).second) taken.push_back(parts[part]);
  }
  if (taken.size() == 1) return take_passes(taken[0], pass_in_part);
  const auto is_alike = [&](const Value& part) {
    return !part.distribution && fits(part.axes, taken[0].axes);
  };
  if (!std::ranges::all_of(taken, is_alike)) throw Ragged{at.frame, {part_of.begin(), part_of.end()}, where};
  make_alike(at, taken, where);

  std::vector<Expr> arrays;
  Positions first_row{0};
  for (const Value& part : taken) {
    arrays.push_back(part.expr);
    first_row.push_back(first_row.back() +
                        static_cast<std::int32_t>(part.per_pass ? part.expr->shape[0] : 1));
  }
  Positions rows;
  for (std::size_t pass = 0; pass < part_of.size(); ++pass) {
    const std::size_t place = place_of_part[part_of[pass]];
    rows.push_back(first_row[place] + (taken[place].per_pass ? pass_in_part[pass] : 0));
  }
  Value merged{.axes = taken[0].axes, .per_pass = true, .levels = taken[0].levels};
  merged.expr =
      graph::gather(graph::concat(arrays), row_positions(rows, merged.size()), at.shape(merged.axes, true));
  merged.is_condition = std::ranges::all_of(taken, &Value::is_condition);
  return merged;
}

Value lower_apart(const Scope& at, std::span<const FramePtr> groups, Span where,
                  const std::function<Value(const Scope&, std::size_t)>& lower) {
  std::vector<Value> parts(groups.size());
  Positions part_of(at.passes());
  Positions pass_in_part(at.passes());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Positions& passes = groups[group]->outer_pass;
    if (passes.size() == at.passes()) return lower(at, group);
    if (!passes.empty()) parts[group] = lower(at.in(groups[group]), group);
    for (std::size_t i = 0; i < passes.size(); ++i) {
      part_of[passes[i]] = static_cast<std::int32_t>(group);
      pass_in_part[passes[i]] = static_cast<std::int32_t>(i);
    }
  }
  return merge_parts(at, parts, part_of, pass_in_part, where);
}

std::array<FramePtr, 2> divide_passes(const Scope& at, const std::vector<bool>& holds) {
  std::array<Positions, 2> passes;
  for (std::size_t pass = 0; pass < holds.size(); ++pass)
    passes[holds[pass] ? 0 : 1].push_back(static_cast<std::int32_t>(pass));
  return {make_frame(at.frame, std::move(passes[0])), make_frame(at.frame, std::move(passes[1]))};
}

Value lower_ragged(const Scope& at, Span where, const std::function<Value(const Scope&)>& lower) {
  std::vector<FramePtr> groups;
  try {
    return lower(at);
  } catch (const Ragged& ragged) {
    groups = ragged.groups_in(at.frame);
  }
  return lower_apart(at, groups, where,
                     [&](const Scope& inner, std::size_t) { return lower_ragged(inner, where, lower); });
}

std::size_t common_length(const Scope& at, const std::vector<std::uint64_t>& lengths, Span where) {
  if (std::ranges::adjacent_find(lengths, std::not_equal_to()) != lengths.end())
    throw Ragged{at.frame, lengths, where};
  return lengths[0];
}

}  // namespace bmi::model
