#include "model/lowering/running.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "model/lowering/builtin.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/names.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

/// With fewer, separate sums cost little, and are plainer to the search for closed forms.
constexpr std::size_t fewest_passes = 64;

/// Whether `expr` may differ from pass to pass.
bool is_per_pass(const Scope& at, const syntax::Expr& expr) {
  if (const auto* name = std::get_if<syntax::Name>(&expr.node); name && is_local(at, name->text)) {
    const Value value = look_up(at, name->text, expr.span);
    return value.per_pass || value.distribution;
  }
  bool found = false;
  syntax::for_each_child(expr, [&](const syntax::Expr& child) { found = found || is_per_pass(at, child); });
  return found;
}

bool is_elementwise(const Scope& at, const syntax::Expr& expr) {
  if (const auto* chain = std::get_if<syntax::Chain>(&expr.node))
    return std::ranges::count(chain->ops, syntax::Operator::matmul) == 0;
  if (const auto* call = std::get_if<syntax::Call>(&expr.node)) {
    const std::string_view name = call->callee.text;
    return !at.context.functions.contains(call->callee.text) &&
           std::ranges::count(elementwise_functions(), name, &Builtin::name) > 0;
  }
  return std::holds_alternative<syntax::Unary>(expr.node) ||
         std::holds_alternative<syntax::Comparison>(expr.node);
}

/// Lists the ranges that change from pass to pass. False unless each element of `expr` comes from the same
/// element of those, and from nothing else that changes.
bool find_ranges(const Scope& at, const syntax::Expr& expr, std::vector<const syntax::Expr*>& ranges) {
  if (!is_per_pass(at, expr)) return true;
  if (std::holds_alternative<syntax::Range>(expr.node)) {
    ranges.push_back(&expr);
    return true;
  }
  if (const auto* index = std::get_if<syntax::Index>(&expr.node)) {
    const auto changes = [&](const syntax::Expr& part) { return is_per_pass(at, part); };
    if (changes(*index->array) || std::ranges::count_if(index->indices, changes) > 1) return false;
    const syntax::Expr& chooser = *std::ranges::find_if(index->indices, changes);
    return !is_elementwise(at, chooser) && find_ranges(at, chooser, ranges);  // Else it might be a filter.
  }
  bool holds = is_elementwise(at, expr);
  syntax::for_each_child(expr,
                         [&](const syntax::Expr& child) { holds = holds && find_ranges(at, child, ranges); });
  return holds;
}

/// A range with one start in every pass.
struct Prefix {
  double first = 0;
  std::vector<double> lengths;  ///< By pass.
};

std::optional<Prefix> prefix_of(const Scope& at, const syntax::Range& range) {
  const Value from = lower_numeric(at, *range.first).for_size();
  const Value to = lower_numeric(at, *range.last).for_size();
  if (from.per_pass || !to.per_pass || !from.axes.empty() || !to.axes.empty()) return {};
  Prefix prefix{known_whole(at, from.expr, range.first->span, "the end of a range")->front(),
                known_whole(at, to.expr, range.last->span, "the end of a range")->copy()};
  for (double& length : prefix.lengths) length = std::max(length - prefix.first + 1, 0.0);
  return prefix;
}

/// A frame with a pass for each element of the longest range, inside the first pass that needs it.
FramePtr frame_of_elements(const Scope& at, const std::vector<double>& lengths, Span where) {
  check_size(std::ranges::max(lengths), where);
  Positions first_needed;
  for (std::size_t pass = 0; pass < lengths.size(); ++pass) {
    const auto length = static_cast<std::size_t>(lengths[pass]);
    first_needed.resize(std::max(first_needed.size(), length), graph::position(pass));
  }
  return make_frame(at.frame, std::move(first_needed));
}

/// Each range stands for one of its elements, in each pass of the frame.
Locals elements_of(const Scope& at, std::span<const syntax::Expr* const> ranges,
                   std::span<const Prefix> prefixes) {
  Locals elements{at.locals, frame_of_elements(at, prefixes[0].lengths, ranges[0]->span)};
  const std::size_t count = pass_count(elements.frame);
  for (std::size_t k = 0; k < ranges.size(); ++k) {
    std::vector<double> numbers(count);
    for (std::size_t i = 0; i < count; ++i) numbers[i] = prefixes[k].first + static_cast<double>(i);
    const Value element{.expr = at.graph().constant({count}, std::move(numbers)), .per_pass = true};
    elements.names.emplace(ranges[k]->span.text(), Local{ranges[k]->span, {element}});
  }
  return elements;
}

/// Each element combined with all those before it, in spans that double. Unlike a recurrence, this keeps what
/// is proven of their range. The first element is taken in repeatedly, which must do no harm.
Expr accumulate(math::Fn combine, Expr x) {
  for (std::size_t span = 1; span < x->size; span *= 2) {
    const auto earlier = [&](std::size_t i) { return i - std::min(i, span); };
    x = graph::apply(combine, {x, gather(x, graph::tabulate(x->size, earlier), x->shape)});
  }
  return x;
}

/// The summary `name` of the first 0, 1, 2, … of the `terms`. No terms have no maximum, so the first stands
/// in.
Expr running(std::string_view name, Expr terms) {
  const auto after = [&](Expr first) {
    const Expr parts[] = {first, terms};
    return graph::concat(parts);
  };
  if (name == "prod") return accumulate(math::Fn::multiply, after(terms->graph->constant(1)));
  if (name == "max" || name == "min")
    return accumulate(name == "max" ? math::Fn::max : math::Fn::min,
                      after(gather(terms, Positions{0}, Shape{1})));
  return cumsum_last(after(terms->graph->constant(0)));
}

}  // namespace

std::optional<Value> lower_running_total(const Scope& at, const syntax::Call& call) {
  const std::string_view name = call.callee.text;
  const bool is_mean = name == "mean";
  const bool needs_terms = is_mean || name == "max" || name == "min";
  if (!needs_terms && name != "sum" && name != "prod") return {};
  if (call.arguments.size() != 1 || at.passes() < fewest_passes) return {};
  const syntax::Expr& summand = *call.arguments[0].value;
  std::vector<const syntax::Expr*> ranges;
  if (!find_ranges(at, summand, ranges) || ranges.empty()) return {};
  std::vector<Prefix> prefixes;
  for (const syntax::Expr* range : ranges) {
    std::optional<Prefix> prefix = prefix_of(at, std::get<syntax::Range>(range->node));
    if (!prefix || (!prefixes.empty() && prefix->lengths != prefixes[0].lengths)) return {};
    prefixes.push_back(std::move(*prefix));
  }
  const std::vector<double>& lengths = prefixes[0].lengths;
  if ((needs_terms ? std::ranges::min(lengths) : std::ranges::max(lengths)) == 0) return {};

  Locals elements = elements_of(at, ranges, prefixes);
  const Value terms = lower_numeric(at.with(elements), summand);
  if (!terms.per_pass || !terms.axes.empty() || !at.context.cells.missing_in(terms.expr).empty()) return {};
  const Expr totals = gather(
      running(name, terms.expr),
      graph::tabulate(at.passes(), [&](std::size_t pass) { return static_cast<std::size_t>(lengths[pass]); }),
      {at.passes()});
  return Value{.expr = is_mean ? totals / at.graph().constant({at.passes()}, lengths) : totals,
               .per_pass = true,
               .is_total = true};
}

std::optional<Value> element_in_running_total(const Scope& at, Span range) {
  const std::string name(range.text());
  return is_local(at, name) ? std::optional(look_up(at, name, range)) : std::nullopt;
}

}  // namespace bmi::model
