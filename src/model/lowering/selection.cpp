#include "model/lowering/selection.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/lowering/convert.hpp"
#include "model/positions.hpp"

namespace bmi::model {
namespace {

/// Puts the selectors that pair up on one layout.
void align_pairs(const Scope& at, std::vector<Selector>& selectors, Span where) {
  std::vector<Selector*> paired;
  for (Selector& selector : selectors) {
    if (selector.pairs) paired.push_back(&selector);
  }
  if (paired.size() < 2) return;
  std::vector<Value> places;
  std::vector<Span> names;
  for (const Selector* selector : paired) {
    const auto& [axes, per_pass] = selector->layout;
    const Expr known =
        at.graph().constant(at.shape(axes, per_pass), {selector->places.begin(), selector->places.end()});
    places.push_back({selector->computed ? selector->computed : known, axes, per_pass});
    names.push_back(selector->where);
  }
  const Layout layout = common_layout(at, places, names, where);
  for (std::size_t i = 0; i < paired.size(); ++i) {
    const Expr all = spread_fully(at, places[i], layout, names[i], where);
    paired[i]->layout = layout;
    paired[i]->places.assign(all->size, 0);
    if (paired[i]->computed) {
      paired[i]->computed = all;
    } else {
      std::ranges::transform(*exec::evaluate(all), paired[i]->places.begin(),
                             [](double place) { return static_cast<std::int32_t>(place); });
    }
  }
}

}  // namespace

Selector Selector::whole(const Axis& axis) { return {{{axis}}, strided_positions({axis.size}, {1})}; }

Selection select_all(const Scope& at, std::vector<Selector> selectors, Shape extents, bool for_every_pass,
                     Span where) {
  check_size(extents, where);
  align_pairs(at, selectors, where);

  // The result is a grid with a dimension for the passes, one for the selectors that pair, and one for each
  // other.
  Selection selection{.layout = {.per_pass = for_every_pass}};
  Shape grid{1};
  std::vector<std::size_t> dimension_of;
  std::size_t dimension_of_pairs = 0;
  for (const Selector& selector : selectors) {
    selection.layout.per_pass |= selector.layout.per_pass;
    if (!selector.pairs || dimension_of_pairs == 0) {
      if (selector.pairs) dimension_of_pairs = grid.size();
      grid.push_back(size_of(shape_of(selector.layout.axes)));
      selection.layout.axes.insert(selection.layout.axes.end(), selector.layout.axes.begin(),
                                   selector.layout.axes.end());
    }
    dimension_of.push_back(selector.pairs ? dimension_of_pairs : grid.size() - 1);
  }
  if (selection.layout.per_pass) grid[0] = at.passes();
  check_size(grid, where);

  Positions positions(size_of(grid), 0);
  const Shape shape = at.shape(selection.layout.axes, selection.layout.per_pass);
  std::int32_t stride = 1;
  for (std::size_t axis = selectors.size(); axis-- > 0; stride *= static_cast<std::int32_t>(extents[axis])) {
    const Selector& selector = selectors[axis];
    std::vector<std::size_t> steps(grid.size(), 0);
    steps[dimension_of[axis]] = 1;
    if (selector.layout.per_pass) steps[0] = grid[dimension_of[axis]];
    Positions choices = strided_positions(grid, steps);
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] += stride * selector.places[choices[i]];
    if (!selector.computed) continue;
    const Expr offset = graph::gather(selector.computed, std::move(choices), shape) * stride;
    selection.computed = selection.computed ? selection.computed + offset : offset;
  }
  selection.elements = {std::move(extents), std::move(positions), size_of(shape_of(selection.layout.axes))};
  return selection;
}

Positions places_from_one(const Scope& at, Expr index, std::size_t length, std::string_view array,
                          Span where) {
  const Values numbers = known_whole(at, index, where, "an index");
  Positions places(numbers->size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double number = (*numbers)[i];
    if (number < 1) {
      fail(where, format("'{}' has no element {}", array, number), "indices start at 1",
           at.context.cells.point_at(index, i));
    }
    check_size(number, where);
    if (number > static_cast<double>(length)) {
      fail(where, format("'{}' has no element {}: its last is {}", array, number, length), {},
           at.context.cells.point_at(index, i));
    }
    places[i] = static_cast<std::int32_t>(number) - 1;
  }
  return places;
}

}  // namespace bmi::model
