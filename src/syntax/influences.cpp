#include "syntax/influences.hpp"

#include "syntax/walk.hpp"

namespace bmi::syntax {
namespace {

/// For each local name, the model's own names behind it.
using Locals = std::map<std::string, Names>;

class Tracer {
 public:
  /// `context` is what decides whether, and how often, the block runs.
  void trace(const Block& block, Locals& locals, const Names& context, bool in_loop) {
    for (const Statement& statement : block) {
      Names parents = context;
      if (const auto* function = std::get_if<FunctionDefinition>(&statement.node)) {
        Locals arguments;
        for (const Identifier& parameter : function->parameters) arguments[parameter.text];
        add_mentions(function->body, arguments, functions_[function->name.text]);
      } else if (const auto* loop = std::get_if<For>(&statement.node)) {
        Locals inner = locals;
        for (const Iterator& iterator : loop->iterators) inner[iterator.variable.text].clear();
        trace(loop->body, inner, context, true);
      } else if (const auto* choice = std::get_if<If>(&statement.node)) {
        add_mentions(choice->condition, locals, parents);
        trace(choice->then, locals, parents, in_loop);
        trace(choice->otherwise, locals, parents, in_loop);
      } else if (const auto* draw = std::get_if<Draw>(&statement.node)) {
        add_mentions(draw->distribution, locals, parents);
        Names drawn;
        for (const Expr& target : draw->targets) add_mentions(target, locals, drawn, false);
        for (const std::string& name : drawn) found.parents[name].insert(parents.begin(), parents.end());
        found.drawn.merge(drawn);
      } else if (const auto* factor = std::get_if<Factor>(&statement.node)) {
        add_mentions(factor->value, locals, parents);
        found.factors.push_back({statement.span, std::move(parents)});
      } else if (const Expr* value = value_of(statement)) {
        add_mentions(*value, locals, parents);
        const Expr& target = targets_of(statement).front();
        const bool is_local = in_loop && std::holds_alternative<Name>(target.node);
        if (const std::string* name = target_name(target))
          (is_local ? locals : found.parents)[*name].merge(parents);
      }
    }
  }

  Influences found;

 private:
  void add_mentions(const Expr& expr, const Locals& locals, Names& names, bool with_indices = true) const {
    const auto add_from = [&](const Locals& table, const std::string& key) {
      const auto entry = table.find(key);
      if (entry != table.end()) names.insert(entry->second.begin(), entry->second.end());
      return entry != table.end();
    };
    if (const auto* name = std::get_if<Name>(&expr.node)) {
      if (!add_from(locals, name->text)) names.insert(name->text);
    } else if (const auto* index = std::get_if<Index>(&expr.node); index && !with_indices) {
      add_mentions(*index->array, locals, names, false);
    } else if (const auto* comprehension = std::get_if<Comprehension>(&expr.node)) {
      Locals inner = locals;
      for (const Iterator& iterator : comprehension->iterators) inner[iterator.variable.text].clear();
      add_mentions(*comprehension->item, inner, names, with_indices);
    } else {
      if (const auto* call = std::get_if<Call>(&expr.node)) add_from(functions_, call->callee.text);
      for_each_child(expr, [&](const Expr& child) { add_mentions(child, locals, names, with_indices); });
    }
  }

  Locals functions_;
};

}  // namespace

Influences influences_in(const Block& program) {
  Tracer tracer;
  Locals none;
  tracer.trace(program, none, {}, false);
  return std::move(tracer.found);
}

}  // namespace bmi::syntax
