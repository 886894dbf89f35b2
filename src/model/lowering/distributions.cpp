#include "model/lowering/distributions.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "dist/ignorance/jeffreys.hpp"
#include "graph/ops.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/passes.hpp"
#include "model/lowering/ranked.hpp"

namespace bmi::model {
namespace {

using dist::Family;
using dist::Parameter;

/// "truncated(distribution, lower = …, upper = …)"
std::string signature(const Family& family) {
  std::vector<std::string> slots;
  for (const Parameter& parameter : family.parameters) {
    if (!parameter.by_name_only) slots.emplace_back(parameter.name);
  }
  slots.insert(slots.end(), family.min_parts, "distribution");
  if (family.max_parts > family.min_parts) slots.emplace_back("…");
  for (const Parameter& parameter : family.parameters) {
    if (parameter.by_name_only) slots.push_back(format("{} = …", parameter.name));
  }
  return format("{}({})", family.name, join(slots));
}

/// Which argument each parameter takes and which are parts, or else what is wrong.
struct Match {
  std::vector<std::optional<std::size_t>> args;
  std::vector<std::size_t> parts;
  std::string fault;
};

Match match(const Family& family, const syntax::Call& call, std::span<const Value> values) {
  Match found{std::vector<std::optional<std::size_t>>(family.parameters.size())};
  const auto wrong = [&](std::string fault) { return Match{.fault = std::move(fault)}; };
  auto next = family.parameters.begin();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& name = call.arguments[i].name.text;
    if (name.empty() && values[i].distribution && family.max_parts > 0) {
      found.parts.push_back(i);
      continue;
    }
    auto parameter = std::ranges::find(family.parameters, name, &Parameter::name);
    if (name.empty()) {
      parameter =
          std::find_if(next, family.parameters.end(), [](const Parameter& p) { return !p.by_name_only; });
      const bool has_named = std::ranges::any_of(family.parameters, &Parameter::by_name_only);
      if (parameter == family.parameters.end())
        return wrong(has_named ? "needs its arguments named" : "is given too many arguments");
      next = parameter + 1;
    }
    if (parameter == family.parameters.end())
      return wrong(format("cannot take '{}' with these arguments", name));
    auto& slot = found.args[parameter - family.parameters.begin()];
    if (slot) return wrong(format("is given its {} twice", parameter->name));
    slot = i;
  }
  if (found.parts.size() < family.min_parts || found.parts.size() > family.max_parts) {
    return wrong(format("is given {}", count_of(found.parts.size(), "distribution")));
  }
  for (std::size_t i = 0; i < found.args.size(); ++i) {
    if (!found.args[i] && !family.parameters[i].otherwise)
      return wrong(format("is missing its {}", family.parameters[i].name));
  }
  return found;
}

/// The size of a matrix outcome must be a literal by the time that the distribution sees it.
Value literal_size(const Scope& at, const Value& value, Span where) {
  const Values sizes = known_whole(at, scalar(value, where, "a size").for_size().expr, where, "a size");
  if (std::ranges::min(*sizes) < 1) fail(where, "a size must be at least 1");
  check_size(std::pow(std::ranges::max(*sizes), 2), where);
  return {at.graph().constant(static_cast<double>(common_length(at, {sizes->begin(), sizes->end()}, where)))};
}

/// Gives each argument its core, which it must have the axes for.
void shape_arguments(const Scope& at, DistributionCall& call) {
  const auto& parameters = call.family->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Value& arg = call.args[i];
    const Span where = call.arg_spans[i];
    if (parameters[i].domain == dist::Domain::size) arg = literal_size(at, arg, where);
    // One number serves as the mean of every element of a multivariate normal.
    if (parameters[i].domain == dist::Domain::real_vector && arg.axes.empty() &&
        !call.args.back().axes.empty()) {
      arg.axes = {call.args.back().axes.back()};
      arg.expr = graph::repeat_after(arg.expr, {arg.axes[0].size});
    }
    if (dist::rank_of(parameters[i].domain) == 1) arg = lists_by_row(at, std::move(arg));
    arg.core = dist::rank_of(parameters[i].domain);
    if (arg.axes.size() < arg.core) {
      fail(where, format("the {} of {} must be a {}, and this is {}", parameters[i].name, call.family->name,
                         arg.core == 1 ? "vector" : "matrix", describe(arg.axes)));
    }
  }
}

void collect_arguments(const DistributionCall& call, std::vector<Value>& values, std::vector<Span>& names) {
  values.insert(values.end(), call.args.begin(), call.args.end());
  names.insert(names.end(), call.arg_spans.begin(), call.arg_spans.end());
  for (const Value& part : call.parts) collect_arguments(*part.distribution, values, names);
}

/// What a distribution chooses between, if it does: its probabilities, or the gaps around its cutpoints.
std::optional<Axis> category_axis(const DistributionCall& call) {
  if (!call.parts.empty()) return category_axis(*call.parts[0].distribution);
  if (call.family->event_rank > 0 || call.args.empty()) return {};
  const dist::Domain domain = call.family->parameters.back().domain;
  if (domain == dist::Domain::simplex) return call.args.back().axes.back();
  if (domain == dist::Domain::ascending) return Axis::of_positions(call.args.back().axes.back().size + 1);
  return {};
}

/// The levels of a text outcome, as the categories of a distribution that only numbers its own.
Axis ranked_axis(const Value& outcome, std::size_t count, const DistributionCall& call, Span where) {
  const Levels& levels = *outcome.levels;
  if (!is_ranked(outcome)) {
    fail(where,
         format("'{}' is text, and nothing says which of the {} categories each label is", where.text(),
                count),
         levels.is_literal()
             ? "give its number, from 1"
             : format(R"(list the labels in order, as in data {0} = column("{0}", levels = ["{1}", …]))",
                      levels.source(), levels.names()[0]));
  }
  if (levels.size() != count) {
    std::string hint = format("it needs {} probabilities, or {} cutpoints", levels.size(), levels.size() - 1);
    if (levels.size() < count)
      hint += format(R"(; to count a level that no row has, list them all in column("{}", levels = […]))",
                     levels.source());
    fail(call.where,
         format("this has {} categories, and '{}' has {}", count, levels.source(),
                count_of(levels.size(), "level")),
         std::move(hint));
  }
  return Axis::of_labels(outcome.levels);
}

/// Labels as their places on `axis`, from 1, in a data leaf that can still be traced to their cells.
Value categories(const Scope& at, Value value, const Axis& axis, Span where) {
  const Positions places = places_on(at, value, axis, "the distribution", where, Missing::allowed);
  const View view = View::of(value.expr);
  const bool is_data = view.base->op == graph::Op::data;
  std::vector<double> numbers(is_data ? view.base->size : places.size(), 1);
  Positions positions;
  for (std::size_t i = 0; i < places.size(); ++i) {
    positions.push_back(static_cast<std::int32_t>(is_data ? view[i] : i));
    numbers[positions.back()] = places[i] < 0 ? std::nan("") : places[i] + 1;
  }
  Cells& cells = at.context.cells;
  const Shape shape{numbers.size()};
  const Expr leaf = cells.add(at.graph(), shape, share(std::move(numbers)),
                              is_data ? cells.origin(view.base) : Cells::Origin{std::string(where.text())});
  at.context.category_labels[leaf] = axis.levels;
  if (is_data && (at.context.replaces_outcomes || !cells.missing_in(view.base).empty())) {
    std::vector<double> written = axis.levels->numbers();
    if (value.levels) std::ranges::copy(value.levels->codes_of(*axis.levels), written.begin());
    const Categories own{leaf, at.graph().constant({axis.size}, std::move(written)), !value.levels};
    if (!view.positions) at.context.categories[view.base] = own;
    at.context.category_columns[leaf] = {view.base, own.written};
  }
  return {graph::gather(leaf, std::move(positions), value.expr->shape), std::move(value.axes),
          value.per_pass};
}

}  // namespace

Value lower_distribution(const Scope& at, const syntax::Call& call, Span where) {
  std::vector<Value> values;
  for (const syntax::Argument& argument : call.arguments) values.push_back(lower(at, *argument.value));

  std::vector<std::string> signatures;
  std::string fault;
  for (const Family* family : dist::families_named(call.callee.text)) {
    const Match found = match(*family, call, values);
    signatures.push_back(signature(*family));
    if (fault.empty()) fault = found.fault;
    if (!found.fault.empty()) continue;

    DistributionCall matched{.family = family, .where = where};
    for (std::size_t i = 0; i < found.args.size(); ++i) {
      const std::optional<std::size_t> which = found.args[i];
      matched.arg_spans.push_back(which ? call.arguments[*which].value->span : where);
      matched.args.push_back(which ? numeric(at, values[*which], matched.arg_spans[i])
                                   : Value{at.graph().constant(*family->parameters[i].otherwise)});
    }
    for (const std::size_t part : found.parts) matched.parts.push_back(values[part]);
    shape_arguments(at, matched);
    return {.distribution = std::make_shared<const DistributionCall>(std::move(matched))};
  }
  fail(where, format("{} {}", call.callee.text, fault),
       format("write {}{}", join(signatures, " or "),
              call.callee.text == "censored" ? "; for survival times, upper = if(event, inf, time)" : ""));
}

bool is_ordered(const DistributionCall& call) { return call.family->event_rank == 1 && !call.parts.empty(); }

Axes event_axes(const Scope& at, const DistributionCall& call) {
  if (is_ordered(call)) return {};
  if (!call.parts.empty()) return event_axes(at, *call.parts[0].distribution);
  if (call.family->event_rank == 0) return {};
  const Shape shape = dist::event_shape(instantiate(at, call, batch_layout(at, call), call.where));
  Axis axis = Axis::of_positions(shape[0]);
  for (std::size_t i = 0; i < call.args.size(); ++i) {
    if (call.args[i].core == 0) continue;
    const Axis& own = call.args[i].axes.back();
    if (!axis.is_plain() && !own.is_plain() && !fits(axis, own)) {
      fail(call.arg_spans[i], format("this is {}, and an earlier argument has {}",
                                     describe(call.args[i].axes), describe(Axes{axis})));
    }
    axis = richer(axis, own);
  }
  // The counts of a multinomial are choices among the rows at hand.
  if (call.family->name != "multinomial") at.context.row_order.note_tie(axis, at.statement, call.where);
  return Axes(shape.size(), axis);
}

Value as_outcome(const Scope& at, const DistributionCall& call, Value value, Span where) {
  require_array(value, where);
  if (const std::optional<Axis> axis = category_axis(call); axis && !value.expr->varies) {
    if (axis->levels && (value.levels || axis->kind == Axis::Kind::levels))
      return categories(at, value, *axis, where);
    const auto is_text = [](double number) { return std::isnan(number); };
    if (value.levels && value.levels->size() > 0 &&
        (is_ranked(value) || std::ranges::all_of(value.levels->numbers(), is_text)))
      return categories(at, value, ranked_axis(value, axis->size, call, where), where);
  }
  value = numeric(at, std::move(value), where);
  const Axes event = event_axes(at, call);
  if (event.size() == 1 && event[0].kind != Axis::Kind::rows && value.axes.size() == 2 &&
      fits(value.axes[0], event[0])) {
    value = lists_by_row(at, std::move(value));
  }
  if (value.axes.size() < event.size() ||
      !fits(Axes(value.axes.end() - event.size(), value.axes.end()), event)) {
    fail(where, format("an outcome of this {} is {}, and '{}' is {}", call.family->name, describe(event),
                       where.text(), describe(value.axes)));
  }
  value.core = event.size();
  return value;
}

Layout batch_layout(const Scope& at, const DistributionCall& call, const Value* outcome, Span name) {
  std::vector<Value> values;
  std::vector<Span> names;
  if (outcome) {
    values.push_back(*outcome);
    names.push_back(name);
  }
  collect_arguments(call, values, names);
  return values.empty() ? Layout{} : common_layout(at, values, names, call.where);
}

dist::Distribution instantiate(const Scope& at, const DistributionCall& call, const Layout& batch,
                               Span target) {
  if (dist::is_jeffreys(*call.family)) {
    fail(call.where, "jeffreys comes from the likelihood, so it can only be the whole prior of a parameter",
         "write name ~ jeffreys(); it takes lower = and upper = of its own");
  }
  return instantiate_prior(at, call, batch, target);
}

dist::Distribution instantiate_prior(const Scope& at, const DistributionCall& call, const Layout& batch,
                                     Span target) {
  if (is_ordered(call) && batch.axes.empty()) {
    fail(call.where, "ordered describes a vector",
         "give the left side an axis, as in c[1..3] ~ ordered(normal(0, 1))");
  }
  dist::Distribution d{call.family};
  if (is_ordered(call)) d.length = batch.axes.back().size;
  for (std::size_t i = 0; i < call.args.size(); ++i)
    d.args.push_back(spread(at, call.args[i], batch, call.arg_spans[i], target));
  for (const Value& part : call.parts) {
    if (is_ordered(*part.distribution))
      fail(part.distribution->where, format("ordered cannot go inside {}", call.family->name),
           "put it outermost");
    d.parts.push_back(instantiate(at, *part.distribution, batch, target));
  }
  if (call.family->solve) {
    auto solved = call.family->solve(d);
    if (const auto* why = std::get_if<std::string>(&solved)) fail(call.where, *why);
    d = std::get<dist::Distribution>(std::move(solved));
  }
  if (const std::string misfit = dist::misfit(d); !misfit.empty()) fail(call.where, misfit);
  return d;
}

}  // namespace bmi::model
