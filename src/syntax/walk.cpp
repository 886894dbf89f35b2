#include "syntax/walk.hpp"

namespace bmi::syntax {

const std::string* target_name(const Expr& target) {
  const auto* index = std::get_if<Index>(&target.node);
  const auto* name = std::get_if<Name>(index ? &index->array->node : &target.node);
  return name ? &name->text : nullptr;
}

void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    if (const auto* loop = std::get_if<For>(&statement.node)) {
      for_each_statement(loop->body, visit);
    } else if (const auto* choice = std::get_if<If>(&statement.node)) {
      for_each_statement(choice->then, visit);
      for_each_statement(choice->otherwise, visit);
    }
  }
}

void for_each_child(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  const auto visit_all = [&](const std::vector<Expr>& children) {
    for (const Expr& child : children) visit(child);
  };
  if (const auto* unary = std::get_if<Unary>(&expr.node)) {
    visit(*unary->operand);
  } else if (const auto* chain = std::get_if<Chain>(&expr.node)) {
    visit_all(chain->operands);
  } else if (const auto* comparison = std::get_if<Comparison>(&expr.node)) {
    visit_all(comparison->operands);
  } else if (const auto* range = std::get_if<Range>(&expr.node)) {
    visit(*range->first);
    visit(*range->last);
  } else if (const auto* call = std::get_if<Call>(&expr.node)) {
    for (const Argument& argument : call->arguments) visit(*argument.value);
  } else if (const auto* index = std::get_if<Index>(&expr.node)) {
    visit(*index->array);
    visit_all(index->indices);
  } else if (const auto* list = std::get_if<List>(&expr.node)) {
    visit_all(list->items);
  } else if (const auto* comprehension = std::get_if<Comprehension>(&expr.node)) {
    visit(*comprehension->item);
    for (const Iterator& iterator : comprehension->iterators) visit(*iterator.over);
  }
}

std::span<const Expr> targets_of(const Statement& statement) {
  if (const auto* definition = std::get_if<Definition>(&statement.node)) return {&definition->target, 1};
  if (const auto* draw = std::get_if<Draw>(&statement.node)) return draw->targets;
  if (const auto* report = std::get_if<Report>(&statement.node); report && report->value)
    return {&report->target, 1};
  return {};
}

const Expr* value_of(const Statement& statement) {
  if (const auto* definition = std::get_if<Definition>(&statement.node)) return &definition->value;
  const auto* report = std::get_if<Report>(&statement.node);
  return report ? report->value.get() : nullptr;
}

}  // namespace bmi::syntax
