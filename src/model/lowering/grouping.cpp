#include "model/lowering/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/positions.hpp"

namespace bmi::model {
namespace {

using graph::Op;

/// A row of `culprit`, a part of some expression, that differs from the first row of its group.
struct Difference {
  Expr culprit;
  std::size_t row = 0;
  std::size_t element = 0;
};

/// The rows in groups: each row's group, and each group's first row. Either is -1 where there is none.
struct Groups {
  Axes axes;
  Positions of_row;
  Positions first_row;

  explicit Groups(std::span<const Grouping* const> groupings) : of_row(groupings[0]->codes.size(), 0) {
    for (const Grouping* grouping : groupings) {
      axes.push_back(grouping->levels);
      for (std::size_t row = 0; row < of_row.size(); ++row) {
        const std::int32_t code = grouping->codes[row];
        std::int32_t& group = of_row[row];
        group = group < 0 || code < 0 ? -1 : group * static_cast<std::int32_t>(grouping->levels.size) + code;
      }
    }
    first_row.assign(size_of(shape_of(axes)), -1);
    for (std::size_t row = of_row.size(); row-- > 0;) {
      if (of_row[row] >= 0) first_row[of_row[row]] = static_cast<std::int32_t>(row);
    }
  }

  template <typename Array>
  std::optional<Difference> difference(Expr x, const Array& elements) const {
    const std::size_t width = elements.size() / of_row.size();
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const std::int32_t group = of_row[i / width];
      if (group >= 0 && elements[i] != elements[first_row[group] * width + i % width])
        return Difference{x, i / width, i};
    }
    return {};
  }
};

/// Data are compared by value, and what depends on parameters by which of them each row takes.
std::optional<Difference> find_difference(const Scope& at, Expr root, const Groups& groups, Span name) {
  std::vector<Expr> waiting{root};
  std::unordered_set<Expr> seen;
  while (!waiting.empty()) {
    const Expr x = waiting.back();
    waiting.pop_back();
    if (x->size <= 1 || x->op == Op::broadcast || !seen.insert(x).second) continue;
    std::optional<Difference> found;
    if (!x->varies) {
      at.context.cells.require_present(x, name);
      found = groups.difference(x, *exec::evaluate(x));
    } else if (x->op == Op::elementwise || x->op == Op::reshape) {
      waiting.insert(waiting.end(), x->args.begin(), x->args.end());
    } else if (x->op == Op::matmul && !x->transpose_left && x->shape[0] == groups.of_row.size()) {
      waiting.push_back(x->args[0]);
    } else if (x->op == Op::gather) {
      found = groups.difference(x, *x->positions);
    } else {
      found = groups.difference(x, strided_positions({x->size}, {1}));
    }
    if (found) return found;
  }
  return {};
}

/// The first row of each group. A fitted level that no new row has gets NaN.
Expr at_first_rows(Expr x, Positions rows, const Shape& shape) {
  const std::size_t width = size_of(shape) / rows.size();
  std::vector<double> has_row;
  for (std::int32_t& row : rows) {
    has_row.insert(has_row.end(), width, row >= 0);
    row = std::max(row, 0);
  }
  const Expr first = graph::restrict_to(x, row_positions(rows, width), shape);
  if (std::ranges::count(has_row, 0) == 0) return first;
  return graph::select(x->graph->constant(shape, std::move(has_row)), first, std::nan(""));
}

[[noreturn]] void fail_unseen(Span name) {
  fail(name, "this has no value for the combinations of levels that no row has");
}

/// A per-row vector for every combination of levels, seen or not, if it is made of parts that each follow one
/// column: `a[age] + b[edu]`.
Expr by_main_effects(const Scope& at, Expr x, std::span<const Grouping* const> groupings, const Shape& shape,
                     Span name) {
  if (x->shape.empty()) return x;
  for (std::size_t axis = 0; axis < groupings.size(); ++axis) {
    const Groups groups(groupings.subspan(axis, 1));
    if (find_difference(at, x, groups, name)) continue;
    std::vector<std::size_t> strides(shape.size(), 0);
    strides[axis] = 1;
    return graph::gather(at_first_rows(x, groups.first_row, {shape[axis]}), strided_positions(shape, strides),
                         shape);
  }
  if (x->op != Op::elementwise) fail_unseen(name);
  std::vector<Expr> args;
  for (const Expr arg : x->args) args.push_back(by_main_effects(at, arg, groupings, shape, name));
  return graph::apply(x->fn, args);
}

[[noreturn]] void fail_within_level(const Scope& at, const Difference& difference, const Grouping& grouping,
                                    Span name) {
  const Cells& cells = at.context.cells;
  const std::optional<Cell> cell = cells.behind(difference.culprit, difference.element);
  const Levels& levels = *grouping.levels.levels;
  fail(
      name,
      format("this statement gives one value for each level of {}, but '{}' differs between the rows of '{}'",
             levels.source(), cell ? cells.origin(cell->leaf).name : std::string(name.text()),
             levels.names()[grouping.codes[difference.row]]),
      "what varies from row to row belongs in the statement about the rows",
      cells.point_at(difference.culprit, difference.element));
}

}  // namespace

std::optional<Value> per_level(const Scope& at, const Value& value, const Axes& axes, Span name) {
  if (value.axes.size() == value.core || value.axes[0].size == 0) return {};
  std::vector<const Grouping*> usable;
  for (const Grouping& grouping : at.groupings) {
    const auto is_wanted = [&](const Axis& axis) { return fits(axis, grouping.levels); };
    if (fits(value.axes[0], grouping.rows) && std::ranges::any_of(axes, is_wanted))
      usable.push_back(&grouping);
  }
  if (usable.empty()) return {};
  if (value.per_pass) throw NeedsEarlierPasses{};

  // Each column alone, since then no combination is unseen, and failing that all of them together.
  std::optional<Difference> first_difference;
  for (std::size_t i = 0; i <= usable.size(); ++i) {
    const Groups groups(i < usable.size() ? std::span(usable).subspan(i, 1) : std::span(usable));
    const std::optional<Difference> difference = find_difference(at, value.expr, groups, name);
    if (!first_difference) first_difference = difference;
    if (difference) continue;
    if (groups.axes.size() > 1 && std::ranges::count(groups.first_row, -1) > 0) {
      if (value.axes.size() > 1) fail_unseen(name);
      return Value{by_main_effects(at, value.expr, usable, shape_of(groups.axes), name), groups.axes};
    }
    Value result = value;
    result.axes = groups.axes;
    result.axes.insert(result.axes.end(), value.axes.begin() + 1, value.axes.end());
    result.expr = at_first_rows(value.expr, groups.first_row, shape_of(result.axes));
    return result;
  }
  fail_within_level(at, *first_difference, *usable[0], name);
}

}  // namespace bmi::model
