#include "syntax/essence.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/format.hpp"
#include "syntax/walk.hpp"

namespace bmi::syntax {
namespace {

using Names = std::set<std::string>;

/// Those of a statement itself, and not of the blocks inside it.
std::vector<const Expr*> expressions_of(const Statement& statement) {
  std::vector<const Expr*> all;
  for (const Expr& target : targets_of(statement)) all.push_back(&target);
  const auto& node = statement.node;
  if (const auto* definition = std::get_if<Definition>(&node)) all.push_back(&definition->value);
  if (const auto* draw = std::get_if<Draw>(&node)) all.push_back(&draw->distribution);
  if (const auto* report = std::get_if<Report>(&node); report && report->value)
    all.push_back(report->value.get());
  if (const auto* factor = std::get_if<Factor>(&node)) all.push_back(&factor->value);
  if (const auto* function = std::get_if<FunctionDefinition>(&node)) all.push_back(&function->body);
  if (const auto* choice = std::get_if<If>(&node)) all.push_back(&choice->condition);
  if (const auto* loop = std::get_if<For>(&node)) {
    for (const Iterator& iterator : loop->iterators) all.push_back(iterator.over.get());
  }
  return all;
}

std::string_view spelling_of(Operator op) {
  switch (op) {
    case Operator::logical_or: return "or";
    case Operator::logical_and: return "and";
    case Operator::logical_not: return "not";
    case Operator::less: return "<";
    case Operator::less_equal: return "<=";
    case Operator::greater: return ">";
    case Operator::greater_equal: return ">=";
    case Operator::equal: return "==";
    case Operator::not_equal: return "!=";
    case Operator::add: return "+";
    case Operator::subtract:
    case Operator::negate: return "-";
    case Operator::multiply: return "*";
    case Operator::divide: return "/";
    case Operator::matmul: return "@";
    case Operator::power: return "^";
  }
  return {};
}

/// What a node is, apart from its children.
struct Head {
  std::string operator()(const Number& x) const {
    return format("#{:x}", std::bit_cast<std::uint64_t>(x.value));
  }
  std::string operator()(const Text& x) const { return format("'{}:{}", x.value.size(), x.value); }
  std::string operator()(const Name& x) const { return "$" + x.text; }
  std::string operator()(const Unary& x) const { return std::string(spelling_of(x.op)); }
  std::string operator()(const Chain& x) const { return of(x.ops); }
  std::string operator()(const Comparison& x) const { return of(x.ops); }
  std::string operator()(const Range&) const { return ".."; }
  std::string operator()(const WholeAxis&) const { return ":"; }
  std::string operator()(const Index&) const { return "index"; }
  std::string operator()(const List&) const { return "list"; }
  std::string operator()(const Comprehension& x) const { return of(x.iterators); }
  std::string operator()(const Call& x) const {
    std::string text = "call " + x.callee.text;
    for (const Argument& argument : x.arguments) text += "," + argument.name.text;
    return text;
  }

  static std::string of(const std::vector<Operator>& ops) {
    std::string text;
    for (const Operator op : ops) text.append(spelling_of(op)).append(",");
    return text;
  }
  static std::string of(const std::vector<Iterator>& iterators) {
    std::string text = "for";
    for (const Iterator& iterator : iterators) text += " " + iterator.variable.text;
    return text;
  }
};

void write(const Expr& expr, std::string& text) {
  text += "(" + std::visit(Head{}, expr.node);
  for_each_child(expr, [&](const Expr& child) { write(child, text); });
  text += ")";
}

/// A report that the posterior uses is a definition like any other.
std::string head_of(const Statement& statement) {
  const auto& node = statement.node;
  if (const auto* loop = std::get_if<For>(&node)) return Head::of(loop->iterators);
  if (const auto* function = std::get_if<FunctionDefinition>(&node)) {
    std::string text = "fn " + function->name.text;
    for (const Identifier& parameter : function->parameters) text += " " + parameter.text;
    return text;
  }
  if (std::holds_alternative<If>(node)) return "if";
  if (std::holds_alternative<Factor>(node)) return "factor";
  return std::holds_alternative<Draw>(node) ? "~" : "=";
}

class Distiller {
 public:
  Essence distil(const Block& program) && {
    // A function may use names that are given after it, and a loop elements that it gives further down.
    for (std::size_t known = 1; known != needed_.size() + essence_.statements.size();) {
      known = needed_.size() + essence_.statements.size();
      mark(program);
    }
    write_block(program);
    return std::move(essence_);
  }

 private:
  /// A loop's own names are told apart from those of other loops by where it begins.
  std::string key_of(const std::string& name) const {
    return loop_names_.contains(name) ? format("{}@{}", name, loop_) : name;
  }

  void need(const Expr& expr, const Names& bound) {
    if (const auto* name = std::get_if<Name>(&expr.node); name && !bound.contains(name->text))
      needed_.insert(key_of(name->text));
    if (const auto* call = std::get_if<Call>(&expr.node)) needed_.insert("fn " + call->callee.text);
    const auto* comprehension = std::get_if<Comprehension>(&expr.node);
    if (!comprehension) return for_each_child(expr, [&](const Expr& child) { need(child, bound); });
    Names inner = bound;
    for (const Iterator& iterator : comprehension->iterators) {
      need(*iterator.over, inner);
      inner.insert(iterator.variable.text);
    }
    need(*comprehension->item, inner);
  }

  bool mark_loop(const For& loop, std::size_t begin) {
    if (!loop_names_.empty()) return mark(loop.body);
    loop_ = begin;
    const auto add_variables = [&](const For& any) {
      for (const Iterator& iterator : any.iterators) loop_names_.insert(iterator.variable.text);
    };
    add_variables(loop);
    for_each_statement(loop.body, [&](const Statement& statement) {
      if (const auto* inner = std::get_if<For>(&statement.node)) add_variables(*inner);
      const auto* definition = std::get_if<Definition>(&statement.node);
      if (const auto* name = definition ? std::get_if<Name>(&definition->target.node) : nullptr)
        loop_names_.insert(name->text);
    });
    const bool matters = mark(loop.body);
    loop_names_.clear();
    return matters;
  }

  void mark_data(const DataStatement& data) {
    for (const DataStatement::Item& item : data.items) {
      if (!needed_.contains(item.name.text)) continue;
      std::string& text = essence_.data[item.name.text];
      if (!item.value || !text.empty()) continue;
      need(*item.value, {});
      write(*item.value, text);
    }
  }

  bool matters(const Statement& statement) {
    const auto& node = statement.node;
    if (const auto* loop = std::get_if<For>(&node)) return mark_loop(*loop, statement.span.begin);
    if (const auto* choice = std::get_if<If>(&node)) {
      const bool otherwise = mark(choice->otherwise);
      return mark(choice->then) || otherwise;
    }
    if (const auto* function = std::get_if<FunctionDefinition>(&node))
      return needed_.contains("fn " + function->name.text);
    if (std::holds_alternative<Draw>(node) || std::holds_alternative<Factor>(node)) return true;
    return std::ranges::any_of(targets_of(statement), [&](const Expr& target) {
      const std::string* name = target_name(target);
      return name && needed_.contains(key_of(*name));
    });
  }

  /// Whether any statement of the block matters.
  bool mark(const Block& block) {
    bool any = false;
    for (auto statement = block.rbegin(); statement != block.rend(); ++statement) {
      if (const auto* data = std::get_if<DataStatement>(&statement->node)) mark_data(*data);
      if (!matters(*statement)) continue;
      any = true;
      essence_.statements.insert(statement->span.begin);
      Names bound;
      if (const auto* function = std::get_if<FunctionDefinition>(&statement->node)) {
        for (const Identifier& parameter : function->parameters) bound.insert(parameter.text);
      }
      for (const Expr* expr : expressions_of(*statement)) need(*expr, bound);
    }
    return any;
  }

  void write_block(const Block& block) {
    essence_.text += "{";
    for (const Statement& statement : block) {
      if (!essence_.statements.contains(statement.span.begin)) continue;
      essence_.text += head_of(statement);
      for (const Expr* expr : expressions_of(statement)) write(*expr, essence_.text);
      if (const auto* loop = std::get_if<For>(&statement.node)) write_block(loop->body);
      if (const auto* choice = std::get_if<If>(&statement.node)) {
        write_block(choice->then);
        write_block(choice->otherwise);
      }
      essence_.text += ";";
    }
    essence_.text += "}";
  }

  Essence essence_;
  Names needed_;
  Names loop_names_;  ///< Those of the outermost loop that is being marked.
  std::size_t loop_ = 0;
};

bool calls(const Expr& expr, std::string_view function) {
  const auto* call = std::get_if<Call>(&expr.node);
  bool found = call && call->callee.text == function;
  for_each_child(expr, [&](const Expr& child) { found = found || calls(child, function); });
  return found;
}

}  // namespace

Essence essence_of(const Program& program) { return Distiller().distil(program.statements); }

bool calls(const Program& program, std::string_view function) {
  bool found = false;
  for_each_statement(program.statements, [&](const Statement& statement) {
    for (const Expr* expr : expressions_of(statement)) found = found || calls(*expr, function);
  });
  return found;
}

}  // namespace bmi::syntax
