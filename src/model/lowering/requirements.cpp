#include "model/lowering/requirements.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::model {
namespace {

/// A failure of a requirement: the first element of its subject at fault, and how many elements that spans.
struct Failure {
  std::size_t element = 0;
  std::size_t width = 1;
};

std::optional<Failure> first_failure(Cells& cells, const dist::Requirement& requirement) {
  if (requirement.holds->varies) return {};
  const Values holds = exec::evaluate(requirement.holds);
  const Positions& missing = cells.missing_in(requirement.holds);
  for (std::size_t i = 0; i < holds->size(); ++i) {
    if ((*holds)[i] != 0 || (!missing.empty() && missing[i] >= 0)) continue;
    const std::size_t width = requirement.subject->size / holds->size();
    return Failure{i * width, std::max<std::size_t>(width, 1)};
  }
  return {};
}

/// "-10" or "[0.5, 0.7]"; empty when it varies or is too long to show.
std::string show(Expr subject, Failure failure) {
  constexpr std::size_t most_shown = 9;
  if (subject->varies || failure.width > most_shown) return {};
  const Values values = exec::evaluate(subject);
  std::vector<std::string> numbers;
  for (std::size_t i = 0; i < failure.width; ++i) {
    const double value = (*values)[failure.element + i];
    numbers.push_back(std::isnan(value) ? "NaN" : format("{}", value));
  }
  return failure.width == 1 ? numbers[0] : format("[{}]", join(numbers));
}

[[noreturn]] void fail_outcome(const Cells& cells, const Site& site, Failure failure,
                               const std::string& why) {
  const std::string value = show(site.value, failure);
  fail(site.where,
       value.empty() ? format("'{}' cannot be an outcome here: {}", site.name, why)
                     : format("'{}' cannot be {}: {}", site.name, value, why),
       {}, cells.point_at(site.value, failure.element));
}

/// The data that `x` re-expresses one to one, as `log(y)` does `y`. A condition or a rounding does not, and
/// may be observed beside the values themselves, as in a hurdle model.
View underlying(Expr x) {
  View view = View::of(x);
  while (view.base->op == graph::Op::elementwise && !view.base->range.whole &&
         view.base->fn != math::Fn::abs) {
    std::vector<Expr> of_data;
    std::ranges::copy_if(view.base->args, std::back_inserter(of_data), depends_on_data);
    if (of_data.size() != 1 || of_data[0]->size != view.base->size) break;
    const View inner = View::of(of_data[0]);
    Positions positions(x->size);
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] = static_cast<std::int32_t>(inner[view[i]]);
    view = {inner.base, std::make_shared<const Positions>(std::move(positions))};
  }
  return view;
}

/// A continuous parameter is a whole number with probability 0, though rounding would let a sampler find one.
void refuse_continuous_counts(const dist::Distribution& d, Span where) {
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    const dist::Parameter& parameter = d.family->parameters[i];
    if (parameter.domain != dist::Domain::count && parameter.domain != dist::Domain::integer) continue;
    const auto is_whole = [](Expr x) { return x->range.whole; };
    if (is_whole(d.args[i]) || std::ranges::all_of(graph::inputs_of(d.args[i]), is_whole)) continue;
    fail(where,
         format("the {} of {} must be a whole number, and this depends on a continuous parameter",
                parameter.name, d.family->name),
         "give that parameter a discrete prior, such as discrete_uniform or poisson, or use round(…)");
  }
  for (const dist::Distribution& part : d.parts) refuse_continuous_counts(part, where);
}

/// Whether `x` is infinite or not a number wherever one of its operands is infinite.
bool passes_on_infinity(Expr x) {
  using graph::Op;
  using math::Fn;
  if (x->op != Op::elementwise) return x->op == Op::reshape || x->op == Op::broadcast || x->op == Op::matmul;
  return x->fn == Fn::add || x->fn == Fn::subtract || x->fn == Fn::multiply || x->fn == Fn::negate;
}

/// An infinite predictor is fine behind a link, as in exp(b * log(0)), but not in a location itself.
void refuse_infinite_location(const Cells& cells, const dist::Distribution& d, Span where, Checked& checked) {
  const std::optional<dist::LocationScale> form = dist::location_scale(d);
  if (!form || !form->location->varies) return;
  for (std::vector<Expr> waiting{form->location}; !waiting.empty();) {
    const Expr part = waiting.back();
    waiting.pop_back();
    if (part->range.is_finite() || !checked.finite.insert(part).second) continue;
    if (part->varies) {
      if (passes_on_infinity(part)) waiting.insert(waiting.end(), part->args.begin(), part->args.end());
      continue;
    }
    const Values values = exec::evaluate(part);
    const auto bad = std::ranges::find_if(*values, [](double value) { return std::isinf(value); });
    if (bad == values->end()) continue;
    fail(where, "a predictor here is infinite",
         "look for an infinite value in the data, the log of 0, or a division by 0",
         cells.point_at(part, bad - values->begin()));
  }
}

bool needs_every_operand(Expr x) {
  using graph::Op;
  using math::Fn;
  if (x->op == Op::elementwise) return x->fn != Fn::select && x->fn != Fn::chain && x->fn != Fn::xlogy;
  return x->op == Op::reshape || x->op == Op::broadcast || x->op == Op::sum_last || x->op == Op::matmul ||
         (x->op == Op::linear_scan && !x->varies);
}

/// Whether `x` is a condition on data, or has one among its last few factors.
bool is_guard(Expr x, int depth = 4) {
  if (!x->varies && x->range.is_condition()) return true;
  return depth > 0 && is_call(x, math::Fn::multiply) &&
         std::ranges::any_of(x->args, [&](Expr factor) { return is_guard(factor, depth - 1); });
}

/// Whether an operand is a condition that the other may overrule, as in `x > 0 and log(x) > 1`.
bool is_guarded(Expr x, std::size_t operand) {
  using math::Fn;
  const bool joins = is_call(x, Fn::logical_and) || is_call(x, Fn::logical_or) || is_call(x, Fn::multiply);
  return joins && x->args[operand]->range.is_condition() && is_guard(x->args[1 - operand]);
}

/// A comparison with NaN is just false. That of a value with itself is meant as a test for it.
bool hides_nan(Expr x) {
  using math::Fn;
  const bool compares = is_call(x, Fn::less) || is_call(x, Fn::less_equal) || is_call(x, Fn::equal) ||
                        is_call(x, Fn::not_equal);
  return compares && x->args[0] != x->args[1];
}

void refuse_undefined(const Cells& cells, Expr known, Span where, Checked& checked) {
  const Expr base = View::of(known).base;
  const bool is_cells = base->op == graph::Op::data;
  if (!checked.numbers.insert(known).second || (is_cells && !checked.includes_cells)) return;
  const Values values = exec::evaluate(known);
  const auto bad = std::ranges::find_if(*values, [](double value) { return std::isnan(value); });
  if (bad == values->end()) return;
  if (is_cells) {
    fail(where,
         format("this is decided before any outcome is drawn, and the data lack a value of '{}' for it",
                cells.origin(base).name),
         "to choose between values by an outcome as it is drawn, use if(condition, a, b)");
  }
  fail(
      where, "something that this computes from the data alone is not a number",
      "look for the log or the root of a negative value, 0 / 0, or standardize of a column that never varies",
      cells.point_at(known, bad - values->begin()));
}

}  // namespace

void check_arguments(Cells& cells, const dist::Distribution& d, Span where, Checked& checked) {
  refuse_continuous_counts(d, where);
  refuse_infinite_location(cells, d, where, checked);
  for (const dist::Requirement& requirement : dist::requirements(d)) {
    const std::optional<Failure> failure = first_failure(cells, requirement);
    if (!failure) continue;
    const std::string value = show(requirement.subject, *failure);
    fail(where,
         value.empty() ? requirement.description
                       : format("{}, and this is {}", requirement.description, value),
         {}, cells.point_at(requirement.subject, failure->element));
  }
}

void check_defined(const Cells& cells, Expr x, Span where, Checked& checked) {
  if (!x->varies) refuse_undefined(cells, x, where, checked);
  for (std::vector<Expr> waiting{x}; !waiting.empty();) {
    const Expr part = waiting.back();
    waiting.pop_back();
    if (!checked.defined.insert(part).second || !needs_every_operand(part)) continue;
    for (std::size_t i = 0; i < part->args.size(); ++i) {
      const Expr arg = part->args[i];
      if (!arg->varies && (part->varies || hides_nan(part))) refuse_undefined(cells, arg, where, checked);
      if (!is_guarded(part, i)) waiting.push_back(arg);
    }
  }
}

void check_outcomes(Cells& cells, const Site& site) {
  if (!site.value->varies) {
    const Values values = exec::evaluate(site.value);
    const auto bad = std::ranges::find_if_not(*values, [](double value) { return std::isfinite(value); });
    if (bad != values->end()) {
      fail_outcome(cells, site, {static_cast<std::size_t>(bad - values->begin())},
                   "an outcome must be a finite number");
    }
  }
  for (const dist::Requirement& requirement : dist::outcome_requirements(site.distribution, site.value)) {
    if (const std::optional<Failure> failure = first_failure(cells, requirement)) {
      // A requirement on an argument fails for a whole outcome.
      const std::size_t width =
          requirement.subject == site.value ? failure->width : site.value->size / size_of(site.batch);
      fail_outcome(cells, site, {failure->element / failure->width * width, width}, requirement.description);
    }
  }
}

void check_observed_once(const Context& context) {
  std::map<std::pair<const void*, std::size_t>, std::vector<const Site*>> observers;
  for (const Site& site : context.model.sites) {
    if (site.role != Site::Role::observed) continue;
    const View view = underlying(site.value);
    if (!depends_on_data(view.base)) continue;
    // Two names may bind one column, so cells are told apart by their column where they have one.
    const bool is_leaf = view.base->op == graph::Op::data;
    const std::span columns =
        is_leaf ? std::span(context.cells.origin(view.base).columns) : std::span<const data::ColumnPtr>();
    std::vector<std::vector<const Site*>*> by_column;
    for (std::size_t i = 0; i < std::max<std::size_t>(columns.size(), 1); ++i) {
      by_column.push_back(
          &observers[columns.empty() ? std::pair<const void*, std::size_t>(nullptr, view.base->id)
                                     : std::pair<const void*, std::size_t>(columns[i].get(), 0)]);
      by_column.back()->resize(view.base->size / std::max<std::size_t>(columns.size(), 1));
    }
    for (std::size_t i = 0; i < site.value->size; ++i) {
      const Site* earlier =
          std::exchange((*by_column[view[i] % by_column.size()])[view[i] / by_column.size()], &site);
      if (!earlier) continue;
      const std::string message =
          format("an element of '{}' is observed more than once, which would count it again", site.name);
      if (earlier->where.begin == site.where.begin) {
        fail(site.where, message, "in a loop, observe one element a pass, as in y[i] ~ …",
             context.cells.point_at(site.value, i));
      }
      fail(site.where, message, {}, {{earlier->where.locate(), "it is first observed here"}});
    }
  }
}

}  // namespace bmi::model
