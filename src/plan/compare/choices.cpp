#include "plan/compare/choices.hpp"

#include <algorithm>
#include <set>

#include "dist/family.hpp"
#include "syntax/walk.hpp"

namespace bmi::plan {
namespace {

using model::Site;

bool chooses_distribution(const syntax::Call& call) {
  return call.callee.text == "if" && std::ranges::any_of(call.arguments, [](const auto& argument) {
           const auto* branch = std::get_if<syntax::Call>(&argument.value->node);
           return branch && !dist::families_named(branch->callee.text).empty();
         });
}

/// Follows the names of outcomes through a program's definitions.
class ChoiceFinder {
 public:
  explicit ChoiceFinder(const model::Model& model) : model_(model) {}

  std::optional<Span> find(const syntax::Block& program) {
    syntax::for_each_statement(program, [&](const syntax::Statement& statement) {
      if (const auto* draw = std::get_if<syntax::Draw>(&statement.node); draw && observes(statement))
        add_names(draw->targets.front());
    });
    // In a loop, a statement may read what a later one gave in an earlier pass.
    for (std::size_t count = 0; !found_ && outcomes_.size() > count;) {
      count = outcomes_.size();
      syntax::for_each_statement(program, [&](const syntax::Statement& statement) { visit(statement); });
    }
    return found_;
  }

 private:
  bool observes(const syntax::Statement& statement) const {
    return std::ranges::any_of(model_.sites, [&](const Site& site) {
      return site.role == Site::Role::observed && site.where.begin == statement.span.begin;
    });
  }

  void add_names(const syntax::Expr& left) {
    if (const std::string* name = syntax::target_name(left)) {
      outcomes_.insert(*name);
    } else {
      syntax::for_each_child(left, [&](const syntax::Expr& child) { add_names(child); });
    }
  }

  /// An outcome's length and levels are not its values.
  bool mentions_outcome(const syntax::Expr& expr) const {
    if (const auto* name = std::get_if<syntax::Name>(&expr.node)) return outcomes_.contains(name->text);
    if (const auto* call = std::get_if<syntax::Call>(&expr.node)) {
      for (const std::string_view of_axes : {"length", "levels", "rows", "cols"}) {
        if (call->callee.text == of_axes) return false;
      }
    }
    bool found = false;
    syntax::for_each_child(expr,
                           [&](const syntax::Expr& child) { found = found || mentions_outcome(child); });
    return found;
  }

  void search(const syntax::Expr& expr) {
    if (const auto* index = std::get_if<syntax::Index>(&expr.node)) {
      for (const syntax::Expr& subscript : index->indices) {
        const bool is_filter = std::holds_alternative<syntax::Comparison>(subscript.node);
        if (!found_ && !is_filter && mentions_outcome(subscript)) found_ = subscript.span;
      }
    }
    if (const auto* call = std::get_if<syntax::Call>(&expr.node); call && chooses_distribution(*call)) {
      const syntax::Expr& condition = *call->arguments[0].value;
      if (!found_ && mentions_outcome(condition)) found_ = condition.span;
    }
    syntax::for_each_child(expr, [&](const syntax::Expr& child) { search(child); });
  }

  void visit(const syntax::Statement& statement) {
    if (const syntax::Expr* value = syntax::value_of(statement)) {
      if (std::holds_alternative<syntax::Definition>(statement.node)) search(*value);
      if (mentions_outcome(*value)) add_names(syntax::targets_of(statement).front());
    } else if (const auto* draw = std::get_if<syntax::Draw>(&statement.node)) {
      search(draw->distribution);
    } else if (const auto* factor = std::get_if<syntax::Factor>(&statement.node)) {
      search(factor->value);
    } else if (const auto* choice = std::get_if<syntax::If>(&statement.node)) {
      if (!found_ && mentions_outcome(choice->condition)) found_ = choice->condition.span;
    }
  }

  const model::Model& model_;
  std::set<std::string> outcomes_;
  std::optional<Span> found_;
};

}  // namespace

std::optional<Span> find_choice_by_outcome(const model::Model& model, const syntax::Program& program) {
  return ChoiceFinder(model).find(program.statements);
}

}  // namespace bmi::plan
