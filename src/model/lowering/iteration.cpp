#include "model/lowering/iteration.hpp"

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "model/lowering/align.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/limits.hpp"
#include "model/lowering/passes.hpp"
#include "model/lowering/running.hpp"

namespace bmi::model {
namespace {

/// A range in each pass, or once if it is the same in all.
struct Runs {
  std::vector<double> firsts;
  std::vector<std::uint64_t> lengths;
  bool per_pass = false;
  double total = 0;

  std::vector<double> elements() const {
    std::vector<double> all;
    all.reserve(static_cast<std::size_t>(total));
    for (std::size_t run = 0; run < firsts.size(); ++run) {
      for (std::uint64_t i = 0; i < lengths[run]; ++i) all.push_back(firsts[run] + static_cast<double>(i));
    }
    return all;
  }
};

Runs runs_of(const Scope& at, const syntax::Range& range, bool for_every_pass) {
  Runs runs{.per_pass = for_every_pass};
  const auto end = [&](const syntax::Expr& expr) {
    const Value value = scalar(lower_numeric(at, expr), expr.span, "the end of a range").for_size();
    runs.per_pass |= value.per_pass;
    return known_whole(at, value.expr, expr.span, "the end of a range");
  };
  const Values first = end(*range.first);
  const Values last = end(*range.last);
  for (std::size_t pass = 0; pass < (runs.per_pass ? at.passes() : 1); ++pass) {
    runs.firsts.push_back((*first)[pass % first->size()]);
    const double length = std::max((*last)[pass % last->size()] - runs.firsts.back() + 1, 0.0);
    runs.lengths.push_back(static_cast<std::uint64_t>(std::min(length, exact_integers)));
    runs.total += length;
  }
  return runs;
}

Locals passes_over(const Scope& at, const syntax::Iterator& iterator,
                   const std::vector<std::uint64_t>& lengths, Value variable) {
  Positions outer_pass;
  for (std::size_t pass = 0; pass < lengths.size(); ++pass)
    outer_pass.insert(outer_pass.end(), lengths[pass], static_cast<std::int32_t>(pass));
  Locals locals{at.locals, make_frame(at.frame, std::move(outer_pass))};
  variable.per_pass = true;
  variable.is_axis = false;
  locals.names.emplace(iterator.variable.text, Local{iterator.variable.span, {std::move(variable)}});
  return locals;
}

void check_passes(double passes, Span where) {
  if (passes <= static_cast<double>(limit::loop_passes)) return;
  fail(where, format("this makes {:.3g} passes, and the limit is {}", passes, limit::loop_passes));
}

/// The passes over the first axis of an array, and that axis.
std::pair<Locals, Axis> iterate_array(const Scope& at, const syntax::Iterator& iterator) {
  const Span where = iterator.over->span;
  Value over = lower(at, *iterator.over);
  require_array(over, where);
  if (over.axes.empty()) {
    fail(where, "a loop runs over a range, levels(…), cols(…) or an array, and this is a single value",
         format("write 1..{}", where.text()));
  }
  const Axis axis = over.axes[0];
  check_passes(static_cast<double>(at.passes()) * static_cast<double>(axis.size), where);
  const Expr all = spread_fully(at, over, {over.axes, true}, where, where);
  over.axes.erase(over.axes.begin());
  Shape shape = shape_of(over.axes);
  shape.insert(shape.begin(), at.passes() * axis.size);
  over.expr = graph::reshape(all, shape);
  return {passes_over(at, iterator, std::vector<std::uint64_t>(at.passes(), axis.size), std::move(over)),
          axis};
}

}  // namespace

Value lower_range(const Scope& at, const syntax::Range& range, Span where) {
  if (std::optional<Value> element = element_in_running_total(at, where)) return std::move(*element);
  const Runs runs = runs_of(at, range, false);
  check_size(runs.total, where);
  Value value{.axes = {Axis::of_positions(common_length(at, runs.lengths, where))},
              .per_pass = runs.per_pass};
  value.expr = at.graph().constant(at.shape(value.axes, value.per_pass), runs.elements());
  value.is_axis = true;
  value.counter = where.begin;
  return value;
}

Locals iterate(const Scope& at, const syntax::Iterator& iterator) {
  // A loop's range may have another length in each pass of the loops around it.
  const auto* range = std::get_if<syntax::Range>(&iterator.over->node);
  if (!range) return iterate_array(at, iterator).first;
  const Runs runs = runs_of(at, *range, true);
  check_passes(runs.total, iterator.over->span);
  const Expr counts = at.graph().constant({static_cast<std::size_t>(runs.total)}, runs.elements());
  return passes_over(at, iterator, runs.lengths, {.expr = counts, .counter = iterator.over->span.begin});
}

Value lower_comprehension(const Scope& at, const syntax::Expr& item,
                          std::span<const syntax::Iterator> iterators) {
  if (iterators.empty()) return lower(at, item);
  auto [locals, axis] = iterate_array(at, iterators[0]);
  if (axis.size == 0) return {at.graph().constant({0}, {}), {axis}};
  const Scope inner = at.with(locals);
  const Value each = lower_comprehension(inner, item, iterators.subspan(1));
  require_array(each, item.span);
  Value all{.axes = each.axes,
            .per_pass = at.frame != nullptr,
            .levels = each.levels,
            .is_condition = each.is_condition};
  all.axes.insert(all.axes.begin(), axis);
  all.expr = graph::reshape(spread_fully(inner, each, {each.axes, true}, item.span, item.span),
                            at.shape(all.axes, all.per_pass));
  return all;
}

}  // namespace bmi::model
