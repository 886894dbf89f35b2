#include "model/lowering/running.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/names.hpp"

namespace bmi::model {
namespace {

/// With fewer, separate sums cost little, and are plainer to the search for closed forms.
constexpr std::size_t fewest_passes = 64;

/// The range of `x[a..b]`, where all of `x` was given before the loop; else null.
const syntax::Range* range_in(const Scope& at, const syntax::Expr& expr) {
  const auto* index = std::get_if<syntax::Index>(&expr.node);
  const auto* name = index ? std::get_if<syntax::Name>(&index->array->node) : nullptr;
  const Symbol* symbol = name ? find_symbol(at, name->text) : nullptr;
  if (!symbol || index->indices.size() != 1) return nullptr;
  const bool is_in_loop = at.context.loop && at.context.loop->arrays.contains(name->text);
  if (is_in_loop && (symbol->array || at.context.draws_outcomes)) return nullptr;
  return std::get_if<syntax::Range>(&index->indices[0].node);
}

}  // namespace

std::optional<Value> lower_running_total(const Scope& at, const syntax::Call& call) {
  const bool is_mean = call.callee.text == "mean";
  if ((!is_mean && call.callee.text != "sum") || at.passes() < fewest_passes) return {};
  const syntax::Expr& window = *call.arguments[0].value;
  const syntax::Range* range = range_in(at, window);
  if (!range) return {};
  const Value from = lower_numeric(at, *range->first);
  const Value to = lower_numeric(at, *range->last);
  if (from.per_pass || !to.per_pass || !from.axes.empty() || !to.axes.empty()) return {};
  const double first = known_whole(at, from.expr, range->first->span, "the end of a range")->front();
  std::vector<double> lengths = known_whole(at, to.expr, range->last->span, "the end of a range")->copy();
  for (double& length : lengths) length = std::max(length - first + 1, 0.0);
  if (is_mean && std::ranges::min(lengths) == 0) return {};

  const auto longest = static_cast<std::int32_t>(std::ranges::max_element(lengths) - lengths.begin());
  const Value all = lower_numeric(at.in(make_frame(at.frame, {longest})), window);
  if (all.axes.size() != 1 || !at.context.cells.missing_in(all.expr).empty()) return {};
  const Expr from_zero[] = {at.graph().constant(0), all.expr};
  const Expr totals = gather(
      cumsum_last(graph::concat(from_zero)),
      graph::tabulate(at.passes(), [&](std::size_t pass) { return static_cast<std::size_t>(lengths[pass]); }),
      {at.passes()});
  return Value{.expr = is_mean ? totals / at.graph().constant({at.passes()}, lengths) : totals,
               .per_pass = true,
               .is_total = true};
}

}  // namespace bmi::model
