#include "model/lowering/calls.hpp"

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "model/lowering/align.hpp"
#include "model/lowering/builtin.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/distributions.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/limits.hpp"
#include "model/lowering/passes.hpp"
#include "model/lowering/running.hpp"
#include "model/lowering/spellings.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

std::array<std::span<const Builtin>, 5> builtins() {
  return {elementwise_functions(), summary_functions(), array_functions(), matrix_functions(),
          distribution_functions()};
}

const Builtin* find_builtin(std::string_view name) {
  for (const auto table : builtins()) {
    if (const auto found = std::ranges::find(table, name, &Builtin::name); found != table.end())
      return &*found;
  }
  return nullptr;
}

bool is_predefined(std::string_view name) {
  return name == "if" || find_builtin(name) || !dist::families_named(name).empty();
}

[[noreturn]] void fail_unknown(const Scope& at, const syntax::Identifier& callee) {
  const std::string& name = callee.text;
  if (name == "column" || name == "columns") {
    fail(callee.span, format("{}(…) belongs in a data statement", name),
         format("write data x = {}(\"…\")", name));
  }
  std::vector<std::string> names;
  for (const auto table : builtins()) {
    for (const Builtin& builtin : table) names.emplace_back(builtin.name);
  }
  for (const dist::Family* family : dist::all_families()) names.emplace_back(family->name);
  for (const auto& [defined, function] : at.context.functions) names.push_back(defined);
  std::string hint = spelling_of_function(name);
  if (hint.empty()) hint = did_you_mean(name, names);
  if (at.context.symbols.contains(name))
    hint = format("'{0}' is a value: index it as {0}[…], or multiply with *", name);
  fail(callee.span, format("there is no function or distribution called '{}'", name), hint);
}

void check_arguments(const syntax::Call& call, std::size_t least, std::size_t most, Span where) {
  for (const syntax::Argument& argument : call.arguments) {
    if (!argument.name.text.empty())
      fail(argument.name.span, format("{} takes its arguments by position", call.callee.text));
  }
  const std::size_t given = call.arguments.size();
  if (given >= least && given <= most) return;
  fail(where, format("{} takes {} {}, and is given {}", call.callee.text,
                     least == most   ? "exactly"
                     : given < least ? "at least"
                                     : "at most",
                     count_of(given < least ? least : most, "argument"), given));
}

/// `if(condition, a, b)`. Where data decide it, the branch not taken is not lowered, so it may be out of
/// range.
Value lower_if(const Scope& at, const syntax::Call& call, Span where) {
  check_arguments(call, 3, 3, where);
  const auto argument = [&](std::size_t which) -> const syntax::Expr& {
    return *call.arguments[which].value;
  };
  const std::array spans{argument(0).span, argument(1).span, argument(2).span};
  const Value condition = lower_numeric(at, argument(0));
  const auto both_branches = [&] {
    std::array operands{condition, lower(at, argument(1)), lower(at, argument(2))};
    make_alike(at, std::span(operands).subspan(1), where);
    Value result = combine(at, math::Fn::select, operands, spans, where);
    result.levels = operands[1].levels;
    result.is_condition = operands[1].is_condition && operands[2].is_condition;
    return result;
  };
  if (!condition.axes.empty() || condition.expr->varies ||
      !at.context.cells.missing_in(condition.expr).empty())
    return both_branches();

  // An outcome may be drawn afresh, and then it must choose again, if the branches allow that.
  const bool is_of_outcome = reads_outcome(at, condition.expr);
  try {
    if (is_of_outcome) return both_branches();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::input) throw;
  }
  const Values holds = (is_of_outcome ? decided : known)(at, condition.expr, spans[0], "a condition");
  if (!condition.per_pass) return lower(at, argument((*holds)[0] != 0 ? 1 : 2));
  return lower_apart(
      at, divide_passes(at, std::vector<bool>(holds->begin(), holds->end())), where,
      [&](const Scope& inner, std::size_t branch) { return lower(inner, argument(1 + branch)); });
}

Value expand(const Scope& at, const Function& function, const syntax::Call& call, Span where) {
  const auto& parameters = function.definition->parameters;
  check_arguments(call, parameters.size(), parameters.size(), where);
  if (function.terms > limit::expanded_terms) {
    fail(where, format("'{}' expands to more than {} terms, which is the limit", call.callee.text,
                       limit::expanded_terms));
  }
  if (function.depth > limit::expanded_depth) {
    fail(where, format("'{}' expands to more than {} levels of nesting, which is the limit", call.callee.text,
                       limit::expanded_depth));
  }
  Locals locals{.frame = at.frame};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    locals.names.emplace(parameters[i].text,
                         Local{parameters[i].span, {lower(at, *call.arguments[i].value)}});
  }
  try {
    return lower(at.with(locals), function.definition->body);
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    constexpr std::size_t most_notes = 4;
    if (diagnostic.notes.size() < most_notes)
      diagnostic.notes.push_back({where.locate(), format("in this call of '{}'", call.callee.text)});
    throw Error(error.kind(), std::move(diagnostic));
  }
}

/// The size of `expr` with its calls expanded. Functions call only earlier ones, so none is recursive.
Function measure(const Scope& at, const syntax::Expr& expr, const std::string& defining) {
  Function size;
  if (const auto* call = std::get_if<syntax::Call>(&expr.node)) {
    const std::string& name = call->callee.text;
    if (name == defining) {
      fail(call->callee.span, format("'{}' calls itself, and functions cannot be recursive", name),
           "write a loop that gives one element a pass");
    }
    if (const auto called = at.context.functions.find(name); called != at.context.functions.end()) {
      size = called->second;
    } else if (!is_predefined(name)) {
      fail_unknown(at, call->callee);
    }
  }
  syntax::for_each_child(expr, [&](const syntax::Expr& child) {
    const Function inner = measure(at, child, defining);
    size.terms += inner.terms;
    size.depth = std::max(size.depth, inner.depth);
  });
  return {nullptr, std::min(size.terms, limit::expanded_terms) + 1, size.depth + 1};
}

}  // namespace

Value Arguments::numeric(std::size_t which) const { return model::numeric(at, values[which], spans[which]); }

Value Arguments::array(std::size_t which, std::size_t least, std::size_t most, std::string_view what) const {
  Value value = numeric(which);
  if (value.axes.size() < least || value.axes.size() > most) {
    fail(spans[which], format("{} needs {}, and this is {}", function, what, describe(value.axes)));
  }
  return value;
}

Value lower_call(const Scope& at, const syntax::Call& call, Span where) {
  const std::string& name = call.callee.text;
  if (name == "if") return lower_if(at, call, where);
  if (const auto found = at.context.functions.find(name);
      found != at.context.functions.end() && found->second.definition->body.span.end <= where.begin) {
    return expand(at, found->second, call, where);
  }
  if (!dist::families_named(name).empty()) return lower_distribution(at, call, where);
  const Builtin* builtin = find_builtin(name);
  if (!builtin) fail_unknown(at, call.callee);
  check_arguments(call, builtin->least_arguments, builtin->most_arguments, where);

  if (std::optional<Value> total = lower_running_total(at, call)) return std::move(*total);

  // A summary of ragged arrays, such as sum(y[1..t]), is not ragged itself.
  return lower_ragged(at, where, [&](const Scope& inner) {
    Arguments arguments{inner, name, {}, {}, where};
    for (const syntax::Argument& argument : call.arguments) {
      arguments.values.push_back(lower(inner, *argument.value));
      arguments.spans.push_back(argument.value->span);
    }
    return builtin->call(arguments);
  });
}

void define_function(const Scope& at, const syntax::FunctionDefinition& definition) {
  const auto& [name, where] = definition.name;
  if (at.locals) fail(where, "a function cannot be defined inside a loop");
  if (const auto earlier = at.context.functions.find(name); earlier != at.context.functions.end()) {
    fail(where, format("the function '{}' is given twice", name), {},
         {{earlier->second.definition->name.span.locate(), "it is first given here"}});
  }
  for (auto parameter = definition.parameters.begin(); parameter != definition.parameters.end();
       ++parameter) {
    if (std::ranges::count(definition.parameters.begin(), parameter, parameter->text,
                           &syntax::Identifier::text) > 0) {
      fail(parameter->span, format("'{}' has two arguments called '{}'", name, parameter->text));
    }
  }
  // The user's function wins over a built-in one, so that a name that bmi adds later breaks no model.
  Function function = measure(at, definition.body, name);
  function.definition = &definition;
  at.context.functions.emplace(name, function);
}

}  // namespace bmi::model
