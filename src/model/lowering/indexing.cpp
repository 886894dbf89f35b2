#include "model/lowering/indexing.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "dist/batch.hpp"
#include "graph/ops.hpp"
#include "graph/traits.hpp"
#include "graph/traverse.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/filter.hpp"
#include "model/lowering/limits.hpp"
#include "model/lowering/missing.hpp"
#include "model/lowering/names.hpp"
#include "model/lowering/selection.hpp"

namespace bmi::model {
namespace {

/// One index of an array, with what its messages need.
struct Subscript {
  Value index;
  Span where;
  const Axis& axis;
  std::string_view array;
  bool may_grow = false;  ///< The loop being lowered may give elements past the axis's present end.
};

/// The sites of the parameters whose elements `index` is, as they stand; none if it is computed from them.
std::vector<Site*> sites_behind(const Scope& at, Expr index, bool must_know) {
  using graph::Op;
  std::vector<Site>& sites = at.context.model.sites;
  std::vector<Site*> found;
  for (const Expr node : graph::topological_order({&index, 1})) {
    if (!node->varies || rearranges(node)) continue;
    if (node->op != Op::input) return {};
    auto site = std::ranges::find(sites, node, &Site::value);
    if (site == sites.end()) {
      const auto carried = std::ranges::find(at.context.loop->carried, node, &Loop::Carried::stand_in);
      site = std::ranges::find(sites, carried->array, &Site::name);
      if (site == sites.end() && must_know) throw NeedsEarlierPasses{};
    }
    if (site == sites.end() || site->role != Site::Role::latent) return {};
    found.push_back(&*site);
  }
  return found;
}

/// Whether an index is categorical, with a value for each element of its axis.
bool is_category(const Scope& at, const Subscript& subscript) {
  const std::vector<Site*> sites = sites_behind(at, subscript.index.expr, true);
  return !sites.empty() && std::ranges::all_of(sites, [&](const Site* site) {
    return site->distribution.family->name == "categorical" &&
           site->distribution.args[0]->shape.back() == subscript.axis.size;
  });
}

/// Says so if a parameter can take values that name no element, of which `named` do. One that is 0 or 1 is
/// surely a slip, since it would always be 1.
void check_reach(const Scope& at, const Subscript& subscript, std::span<const double> named) {
  const std::vector<Site*> sites = sites_behind(at, subscript.index.expr, false);
  const graph::Range range = sites.empty() ? subscript.index.expr->range : sites[0]->value->range;
  if (!subscript.index.expr->varies || !range.whole) return;
  const auto count =
      std::ranges::count_if(named, [&](double x) { return x >= range.lower && x <= range.upper; });
  if (static_cast<double>(count) > range.upper - range.lower) return;
  const std::string_view text = subscript.where.text();
  if (range.is_condition() && subscript.axis.kind != Axis::Kind::levels) {
    fail(subscript.where, format("'{}' is 0 or 1, and '{}' has no element 0", text, subscript.array),
         format("indices start at 1; write {}[{} + 1]", subscript.array, text));
  }
  at.context.an_index_may_miss = true;
  if (sites.empty()) return;  // The range of a computed index may be far wider than its values.
  sites[0]->overreaches_index = true;
  at.context.note(
      format("The prior of {} reaches values that name no element of {}; the density is zero where line {} "
             "needs one.",
             sites[0]->name, subscript.array, subscript.where.locate().line));
}

/// The places that a discrete parameter chooses, with NaN where there is no such element.
Expr computed_places(const Scope& at, const Subscript& subscript) {
  const Expr index = subscript.index.expr;
  if (index->varies && !index->range.whole && !is_carried(at, index)) {
    fail(subscript.where, "an index must be a whole number, and this depends on a continuous parameter");
  }
  const Axis& axis = subscript.axis;
  const double nowhere = std::nan("");
  if (const LevelsPtr& labels = subscript.index.levels) {
    std::vector<double> places;
    for (const std::int32_t place : axis.levels->codes_of(*labels))
      places.push_back(place < 0 ? nowhere : place);
    return graph::lookup(at.graph().constant({labels->size()}, std::move(places)), index);
  }
  if (axis.kind != Axis::Kind::levels || !axis.levels->are_numbers() || is_category(at, subscript)) {
    check_reach(at, subscript, *dist::sequence(at.graph(), 1, axis.size)->values);
    return graph::select(graph::logical_and(index >= 1.0, index <= static_cast<double>(axis.size)), index - 1,
                         nowhere);
  }
  check_reach(at, subscript, axis.levels->numbers());
  Expr places = at.graph().constant(nowhere);
  for (std::size_t place = 0; place < axis.size; ++place) {
    places =
        graph::select(graph::equal(index, axis.levels->numbers()[place]), static_cast<double>(place), places);
  }
  return graph::broadcast(places, index->shape);
}

/// Whether an index has cells that will be inferred or drawn. The cells that it does have are checked.
bool is_partly_inferred(const Scope& at, const Subscript& subscript) {
  const Value& index = subscript.index;
  const bool will_be_drawn = at.context.replaces_outcomes && reads_outcome(at, index.expr);
  if (!will_be_inferred(at, index.expr) && !will_be_drawn) return false;
  if (subscript.axis.kind == Axis::Kind::levels) {
    places_on(at, index, subscript.axis, subscript.array, subscript.where, Missing::allowed);
    return index.levels || subscript.axis.levels->are_numbers();
  }
  if (index.levels) return false;
  const Positions& missing = at.context.cells.missing_in(index.expr);
  Positions present;
  for (std::int32_t i = 0; i < std::ssize(missing); ++i) {
    if (missing[i] < 0) present.push_back(i);
  }
  places_from_one(at, graph::gather(index.expr, present, {present.size()}), subscript.axis.size,
                  subscript.array, subscript.where);
  return true;
}

void refuse_column_on_rows(const Subscript& subscript) {
  const Value& index = subscript.index;
  const bool is_column = !index.is_axis && !index.axes.empty() && index.axes[0].kind == Axis::Kind::rows;
  if (!is_column || index.expr->varies) return;
  fail(subscript.where,
       format("'{}' has one value a row, so the column '{}' cannot index it", subscript.array,
              subscript.where.text()),
       format("give the values an axis of labels first: u[id] = {}, and then u[{}]", subscript.array,
              subscript.where.text()));
}

Selector select(const Scope& at, Subscript subscript) {
  Value& index = subscript.index = subscript.index.for_size();
  const Axis& axis = subscript.axis;
  require_array(index, subscript.where);
  if (is_filter(index, axis, subscript.array, subscript.where)) return filter(at, index, subscript.where);

  Selector selector{layout_of(index), {}, {}, !index.is_axis && !index.axes.empty(), subscript.where};
  if (axis.kind == Axis::Kind::rows) refuse_column_on_rows(subscript);
  at.context.row_order.note_index(axis, index, at.statement, subscript.where);

  if (index.expr->varies || is_partly_inferred(at, subscript)) {
    // Pass by pass, an index that data decide stays a plain choice, which a closed form can see through.
    const bool may_be_known = is_carried(at, index.expr) && !at.context.loop->guess.empty();
    if (subscript.may_grow || may_be_known) throw NeedsEarlierPasses{};
    selector.computed = computed_places(at, subscript);
    selector.places.assign(index.expr->size, 0);
  } else if (axis.kind == Axis::Kind::levels || (axis.kind == Axis::Kind::columns && index.levels)) {
    refuse_missing(at.context, index.expr, subscript.where);
    selector.places = places_on(at, index, axis, subscript.array, subscript.where);
  } else {
    if (index.levels && !index.levels->are_numbers()) {
      fail(subscript.where, format("'{}' is indexed by position, and this is text", subscript.array),
           format("declare it with one element a label, as in {}[{}] ~ …", subscript.array,
                  subscript.where.text()));
    }
    const Expr numbers = index.levels ? numeric(at, index, subscript.where).expr : index.expr;
    selector.places = places_from_one(at, numbers, subscript.may_grow ? limit::array_elements : axis.size,
                                      subscript.array, subscript.where);
  }
  return selector;
}

/// The elements that `index` chooses from an array on `axes`. `growing` is that array, if it may still grow.
Selection select(const Scope& at, const syntax::Index& index, const Axes& axes, Piecewise* growing,
                 bool for_every_pass, Span where) {
  const std::string_view array = index.array->span.text();
  if (index.indices.size() > axes.size()) {
    fail(where, format("'{}' is {}, so it cannot take {} {}", array, describe(axes), index.indices.size(),
                       index.indices.size() == 1 ? "index" : "indices"));
  }
  std::vector<Selector> selectors;
  Shape extents = shape_of(axes);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axis >= index.indices.size() || std::holds_alternative<syntax::WholeAxis>(index.indices[axis].node)) {
      selectors.push_back(Selector::whole(axes[axis]));
      if (growing) growing->close(axis);
      continue;
    }
    const syntax::Expr& written = index.indices[axis];
    const bool may_grow = growing && for_every_pass && axes[axis].is_plain();
    std::optional<Selector> group = filter_by_group(at, written, axes[axis]);
    selectors.push_back(group ? std::move(*group)
                              : select(at, {lower(at, written), written.span, axes[axis], array, may_grow}));
    for (const std::size_t place : selectors.back().places)
      extents[axis] = std::max(extents[axis], place + 1);
  }
  return select_all(at, std::move(selectors), std::move(extents), for_every_pass, where);
}

Value take(const Scope& at, const Value& array, Selection selection) {
  Value result{{}, std::move(selection.layout.axes), selection.layout.per_pass, array.levels};
  result.is_condition = array.is_condition;
  Positions& positions = selection.elements.positions;
  if (array.per_pass) {
    for (std::size_t i = 0, width = array.size(); i < positions.size(); ++i) {
      positions[i] += static_cast<std::int32_t>(i / selection.elements.per_pass * width);
    }
  }
  const Shape shape = at.shape(result.axes, result.per_pass);
  result.expr =
      selection.computed
          ? graph::lookup(array.expr, selection.computed +
                                          at.graph().constant(shape, {positions.begin(), positions.end()}))
          : graph::gather(array.expr, std::move(positions), shape);
  return result;
}

/// Elements of an array that may not be complete, or that the loop being lowered carries between its passes.
Value index_piecewise(const Scope& at, const std::string& name, Piecewise& array, const syntax::Index& index,
                      Span where) {
  const bool is_in_loop = at.context.loop && at.context.loop->arrays.contains(name);
  Selection selection = select(at, index, array.axes(), &array, is_in_loop, where);
  if (selection.computed) return take(at, array.whole(at.moment(), where), std::move(selection));

  Value result{{}, selection.layout.axes, selection.layout.per_pass};
  const Shape shape = at.shape(result.axes, result.per_pass);
  if (!is_in_loop || array.has(selection.elements)) {
    result.expr = graph::reshape(array.take(selection.elements, at.moment(), where), shape);
  } else {
    result.expr = at.graph().input(shape);
    at.context.loop->carried.push_back(
        {result.expr, name, std::move(selection.elements), at.moment(), where});
  }
  return result;
}

}  // namespace

Value lower_index(const Scope& at, const syntax::Index& index, Span where) {
  if (const auto* name = std::get_if<syntax::Name>(&index.array->node)) {
    if (Symbol* symbol = find_symbol(at, name->text); symbol && symbol->array) {
      symbol->is_used = true;
      Value elements = index_piecewise(at, name->text, *symbol->array, index, where);
      elements.is_condition = symbol->holds_conditions;
      return elements;
    }
  }
  const Value array = lower(at, *index.array);
  require_array(array, index.array->span);
  return take(at, array, select(at, index, array.axes, nullptr, array.per_pass, where));
}

}  // namespace bmi::model
