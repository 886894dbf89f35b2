#include "model/lowering/names.hpp"

#include <algorithm>
#include <numbers>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "model/lowering/passes.hpp"
#include "model/lowering/spellings.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

Locals* owner_of(const Scope& at, const std::string& name) {
  Locals* locals = at.locals;
  while (locals && !locals->names.contains(name)) locals = locals->outer;
  return locals;
}

Value read_local(const Scope& at, const Locals& owner, const std::string& name, Span where) {
  const Local& local = owner.names.at(name);
  if (local.part_of.empty()) {
    const Value& value = local.parts[0];
    const bool is_ready = at.frame == owner.frame || (!value.per_pass && !value.distribution);
    return is_ready ? value : take_passes(value, passes_in(at.frame, owner.frame));
  }
  Positions part_of;
  Positions pass_in_part;
  for (const std::int32_t pass : passes_in(at.frame, owner.frame)) {
    part_of.push_back(local.part_of[pass]);
    pass_in_part.push_back(local.pass_in_part[pass]);
  }
  if (std::ranges::count(part_of, -1) > 0) {
    fail(where, format("'{}' has no value in some passes of the loop", name), "give it in every branch");
  }
  return merge_parts(at, local.parts, part_of, pass_in_part, where);
}

[[noreturn]] void fail_given_twice(const std::string& name, Span where, Span first, std::string hint = {}) {
  fail(where, format("'{}' is given twice", name),
       hint.empty() ? "each name is given once; choose another" : hint,
       {{first.locate(), "it is first given here"}});
}

[[noreturn]] void fail_unknown(const Scope& at, const std::string& name, Span where) {
  const Context& context = at.context;
  if (context.loop && context.loop->arrays.contains(name)) throw NeedsEarlierPasses{};
  std::vector<std::string> names;
  syntax::for_each_statement(context.program.statements, [&](const syntax::Statement& statement) {
    for (const syntax::Expr& target : syntax::targets_of(statement)) {
      const std::string* given = syntax::target_name(target);
      if (!given || *given != name || column_named_like(context, name)) continue;
      if (statement.span.end <= where.begin) {
        fail(where, format("'{}' has no value here", name),
             "a plain name in a loop lasts for one pass, and a branch that is not taken gives nothing",
             {{target.span.locate(), "it is given here"}});
      }
      fail(where, format("'{}' is used before it is given", name),
           statement.span.begin <= where.begin ? "give its first elements before this statement"
                                               : "statements run in order; move that one up",
           {{target.span.locate(), "it is given here"}});
    }
  });
  for (const auto& [known, symbol] : context.symbols) names.push_back(known);
  for (const Locals* locals = at.locals; locals; locals = locals->outer) {
    for (const auto& [known, local] : locals->names) names.push_back(known);
  }
  const data::ColumnPtr column = column_named_like(context, name);
  const std::string spelling = spelling_of_constant(name);
  fail(where, format("'{}' is not defined", name),
       column             ? format("to use that column of {}, add 'data {}' above", column->origin(), name)
       : spelling.empty() ? did_you_mean(name, names)
                          : spelling);
}

}  // namespace

data::ColumnPtr column_named_like(const Context& context, const std::string& name) {
  const std::string wanted = lower_case(name);
  for (const data::ColumnPtr& column : context.catalogue.columns()) {
    if (lower_case(column->header()) == wanted) return column;
  }
  return nullptr;
}

bool is_local(const Scope& at, const std::string& name) { return owner_of(at, name) != nullptr; }

Symbol* find_symbol(const Scope& at, const std::string& name) {
  const auto found = at.context.symbols.find(name);
  return found == at.context.symbols.end() || is_local(at, name) ? nullptr : &found->second;
}

Value look_up(const Scope& at, const std::string& name, Span where) {
  if (const Locals* owner = owner_of(at, name)) return read_local(at, *owner, name, where);
  if (Symbol* symbol = find_symbol(at, name)) {
    symbol->is_used = true;
    if (!symbol->array) return symbol->value;
    Value whole = symbol->array->whole(at.moment(), where);
    whole.is_condition = symbol->holds_conditions;
    return whole;
  }
  if (name == "pi") return {at.graph().constant(std::numbers::pi)};
  if (name == "inf") return {at.graph().constant(graph::infinity)};
  fail_unknown(at, name, where);
}

Symbol& declare(const Scope& at, const std::string& name, Span where) {
  if (const Locals* owner = owner_of(at, name)) fail_given_twice(name, where, owner->names.at(name).where);
  const auto [entry, is_new] = at.context.symbols.try_emplace(name, Symbol{.where = where});
  if (!is_new) fail_given_twice(name, where, entry->second.where);
  return entry->second;
}

void define(const Scope& at, const std::string& name, Value value, Span where) {
  if (!at.locals) {
    declare(at, name, where).value = std::move(value);
    return;
  }
  const std::string accumulate =
      "a loop cannot update a name; give one element a pass, as in x[t] = x[t-1] + 1";
  if (const Symbol* symbol = find_symbol(at, name)) fail_given_twice(name, where, symbol->where, accumulate);
  const Locals* owner = owner_of(at, name);
  if (owner && owner != at.locals) fail_given_twice(name, where, owner->names.at(name).where, accumulate);

  Local& local = at.locals->names.try_emplace(name, Local{.where = where}).first->second;
  if (owner && (local.part_of.empty() || at.frame == at.locals->frame))
    fail_given_twice(name, where, local.where);
  if (at.frame != at.locals->frame) {
    local.part_of.resize(pass_count(at.locals->frame), -1);
    local.pass_in_part.resize(local.part_of.size());
    std::int32_t pass_in_part = 0;
    for (const std::int32_t pass : passes_in(at.frame, at.locals->frame)) {
      if (local.part_of[pass] >= 0) fail_given_twice(name, where, local.where);
      local.part_of[pass] = static_cast<std::int32_t>(local.parts.size());
      local.pass_in_part[pass] = pass_in_part++;
    }
  }
  local.parts.push_back(std::move(value));
}

}  // namespace bmi::model
