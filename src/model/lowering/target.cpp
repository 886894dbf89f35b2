#include "model/lowering/target.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/limits.hpp"
#include "model/lowering/names.hpp"

namespace bmi::model {

Target::Target(const Scope& at, const syntax::Index& index, Span where)
    : at_(at), name_(index.array->span.text()), where_(where) {
  for (const syntax::Expr& written : index.indices) add_index(written);
  while (!selectors_.empty() && !selectors_.back()) {
    selectors_.pop_back();
    axes_.pop_back();
  }
}

void Target::add_index(const syntax::Expr& written) {
  if (std::holds_alternative<syntax::WholeAxis>(written.node)) {
    axes_.emplace_back();
    selectors_.emplace_back();
    return;
  }
  const Value index = lower(at_, written);
  const Span where = written.span;
  require_array(index, where);
  const Symbol* symbol = find_symbol(at_, name_);
  const bool is_known = symbol && symbol->array && axes_.size() < symbol->array->axes().size();
  Axis axis = is_known ? symbol->array->axes()[axes_.size()] : Axis{};
  Selector selector{.layout = layout_of(index), .where = where};

  if (index.is_axis && !index.axes[0].is_plain()) {
    axis = index.axes[0];
    selector = Selector::whole(axis);
  } else if (!index.is_axis && !index.axes.empty()) {
    if (index.axes.size() > 1)
      fail(where, format("an axis comes from a column or a range, and this is {}", describe(index.axes)));
    if (index.per_pass) throw NeedsEarlierPasses{};
    axis = Axis::of_labels(levels_in(at_, {&index, 1}, where));
    selector = Selector::whole(axis);
    groupings_.push_back({index.axes[0], axis, places_on(at_, index, axis, name_, where, Missing::allowed)});
  } else if (axis.levels && (index.levels || axis.kind == Axis::Kind::levels)) {
    selector.places = places_on(at_, index, axis, name_, where);
  } else if (index.levels && !is_known) {
    if (index.levels->is_literal()) {
      fail(where, "text alone cannot make an axis",
           format("declare every level at once, as in {}[column], or loop over levels(column)", name_));
    }
    axis = Axis::of_labels(index.levels);
    selector.places = places_on(at_, index, axis, name_, where);
  } else {
    const Expr numbers = index.levels ? numeric(at_, index, where).expr : index.for_size().expr;
    selector.places =
        places_from_one(at_, numbers, axis.is_plain() ? limit::array_elements : axis.size, name_, where);
    if (axis.is_plain()) axis.size = selector.places.empty() ? 0 : std::ranges::max(selector.places) + 1;
  }
  has_levels_ |= axis.kind == Axis::Kind::levels && !selector.layout.axes.empty();
  axes_.push_back(axis);
  selectors_.emplace_back(std::move(selector));
}

void Target::fail_open_axis() const {
  fail(where_, "':' takes its length from the right side, which has no such axis",
       "write a range in its place");
}

Scope Target::scope() const {
  Scope scope = at_;
  scope.groupings = groupings_;
  return scope;
}

Layout Target::layout(const Layout& right) const {
  Layout layout{.per_pass = at_.frame != nullptr};
  for (const std::optional<Selector>& selector : selectors_) {
    if (selector) {
      layout.axes.insert(layout.axes.end(), selector->layout.axes.begin(), selector->layout.axes.end());
    } else if (layout.axes.size() < right.axes.size()) {
      layout.axes.push_back(right.axes[layout.axes.size()]);
    } else {
      fail_open_axis();
    }
  }
  if (right.axes.size() > layout.axes.size())
    layout.axes.insert(layout.axes.end(), right.axes.begin() + layout.axes.size(), right.axes.end());
  return layout;
}

Selection Target::select(Axes& axes, std::span<const Axis> supplied) const {
  axes = axes_;
  std::vector<Selector> selectors;
  for (std::size_t i = 0; i < selectors_.size(); ++i) {
    if (!selectors_[i]) axes[i] = supplied[0];
    selectors.push_back(selectors_[i] ? *selectors_[i] : Selector::whole(supplied[0]));
    supplied = supplied.subspan(selectors.back().layout.axes.size());
  }
  for (const Axis& axis : supplied) {
    axes.push_back(axis);
    selectors.push_back(Selector::whole(axis));
  }
  return select_all(at_, std::move(selectors), shape_of(axes), at_.frame != nullptr, where_);
}

bool Target::is_given() const {
  const Symbol* symbol = find_symbol(at_, name_);
  if (!symbol || !symbol->array || symbol->array->axes().size() < selectors_.size()) return false;
  Axes supplied;
  for (std::size_t i = 0; i < symbol->array->axes().size(); ++i) {
    const bool is_indexed = i < selectors_.size() && selectors_[i];
    const Axes own = is_indexed ? selectors_[i]->layout.axes : Axes{symbol->array->axes()[i]};
    supplied.insert(supplied.end(), own.begin(), own.end());
  }
  Axes axes;
  const Elements elements = select(axes, supplied).elements;
  return !elements.positions.empty() && symbol->array->has(elements);
}

Symbol& Target::give(const Layout& layout, const Axes& event, Expr values, bool are_conditions) {
  Axes supplied = layout.axes;
  supplied.insert(supplied.end(), event.begin(), event.end());
  if (supplied.empty() && selectors_.empty()) fail_open_axis();
  Axes axes;
  const Selection selection = select(axes, supplied);

  Symbol* symbol = find_symbol(at_, name_);
  if (!symbol || !symbol->array) {
    symbol = &declare(at_, name_, where_);
    symbol->array.emplace(name_, axes);
    symbol->holds_conditions = true;
  }
  const auto is_like = [](const Axis& a, const Axis& b) {
    return (a.is_plain() && b.is_plain()) || fits(a, b);
  };
  if (!std::ranges::equal(axes, symbol->array->axes(), is_like)) {
    fail(where_,
         format("this makes '{}' {}, and so far it is {}", name_, describe(axes),
                describe(symbol->array->axes())),
         {}, {{symbol->where.locate(), "it is first given here"}});
  }
  symbol->holds_conditions &= are_conditions;
  symbol->array->give(selection.elements, values, at_.moment(), where_);
  return *symbol;
}

}  // namespace bmi::model
