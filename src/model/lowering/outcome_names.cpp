#include "model/lowering/outcome_names.hpp"

#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "graph/traverse.hpp"

namespace bmi::model {
namespace {

/// The left side as a name that an index can follow: `log(y)` for `log(y[t])`, and `(y > 0)` for `y > 0`.
std::string stem_of(std::string text) {
  const std::size_t open = text.find('[');
  if (open != std::string::npos && open > 0 && std::ranges::count(text, '[') == 1)
    text.erase(open, text.find(']') + 1 - open);
  const bool is_closed = text.ends_with(')') || text.ends_with(']');
  return is_closed || text.find_first_of(" +-*/<>=^") == std::string::npos ? text : format("({})", text);
}

/// The axes of the top-level value called `name`, if it has `size` elements.
std::optional<std::vector<AxisLabels>> axes_named(const Context& context, const std::string& name,
                                                  std::size_t size) {
  const auto symbol = context.symbols.find(name);
  if (symbol == context.symbols.end()) return {};
  const Axes& axes = symbol->second.array ? symbol->second.array->axes() : symbol->second.value.axes;
  if (size_of(shape_of(axes)) != size) return {};
  std::vector<AxisLabels> labels;
  for (const Axis& axis : axes) labels.push_back(axis.labels());
  return labels;
}

/// Whether `x` only chooses and arranges cells, and computes nothing from them.
bool is_plain(Expr x) {
  return std::ranges::none_of(graph::topological_order({&x, 1}),
                              [](Expr node) { return node->op == graph::Op::elementwise; });
}

/// Empty unless each element comes from a cell of its own.
std::optional<OutcomeNames> by_cell(const Context& context, const Site& site) {
  const bool has_own_name = !is_plain(site.value);
  OutcomeNames names;
  std::vector<Expr> leaves;
  std::vector<std::vector<bool>> is_taken;
  for (std::size_t element = 0; element < site.value->size; ++element) {
    const std::optional<Cell> cell = context.cells.behind(site.value, element);
    if (!cell) return {};
    const auto array = static_cast<std::size_t>(std::ranges::find(leaves, cell->leaf) - leaves.begin());
    if (array == leaves.size()) {
      const Cells::Origin& origin = context.cells.origin(cell->leaf);
      const auto axes = axes_named(context, origin.name, cell->leaf->size);
      if (!axes || (has_own_name && array > 0)) return {};
      names.arrays.push_back(
          {{has_own_name ? stem_of(site.name) : origin.name, site.where, false, *axes}, origin.columns});
      leaves.push_back(cell->leaf);
      is_taken.emplace_back(cell->leaf->size);
    }
    if (is_taken[array][cell->element]) return {};
    is_taken[array][cell->element] = true;
    names.array_of.push_back(static_cast<std::int32_t>(array));
    names.place_of.push_back(static_cast<std::int32_t>(cell->element));
  }
  return names;
}

OutcomeNames by_place(const Context& context, const Site& site) {
  std::vector<AxisLabels> own;
  for (const std::size_t length : site.value->shape) own.push_back({length, nullptr});
  const Variable variable{stem_of(site.name), site.where, false,
                          axes_named(context, site.name, site.value->size).value_or(own)};
  OutcomeNames names{{{variable, {}}}, Positions(site.value->size), Positions(site.value->size)};
  std::iota(names.place_of.begin(), names.place_of.end(), 0);
  return names;
}

bool is_by_level(const Context& context, const Site& site) {
  const auto axes = axes_named(context, site.name, site.value->size);
  return axes && !axes->empty() && axes->front().labels;
}

}  // namespace

OutcomeNames name_outcomes(const Context& context, const Site& site) {
  std::optional<OutcomeNames> names;
  if (!is_by_level(context, site)) names = by_cell(context, site);
  if (!names) names = by_place(context, site);
  if (const auto labels = context.category_labels.find(View::of(site.value).base);
      labels != context.category_labels.end()) {
    names->categories = labels->second->names();
    names->category_numbers = labels->second->numbers();
  }
  return std::move(*names);
}

}  // namespace bmi::model
