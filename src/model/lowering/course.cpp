#include "model/lowering/course.hpp"

#include "model/lowering/align.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/names.hpp"
#include "model/lowering/passes.hpp"
#include "model/lowering/statements.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

constexpr std::string_view what = "the condition of an if statement";

void add_mentions(const syntax::Expr& expr, std::set<std::string>& names) {
  if (const auto* name = std::get_if<syntax::Name>(&expr.node)) names.insert(name->text);
  syntax::for_each_child(expr, [&](const syntax::Expr& child) { add_mentions(child, names); });
}

/// The right side of a statement that defines one of `names`; else null.
const syntax::Expr* definition_of(const std::set<std::string>& names, const syntax::Statement& statement) {
  const syntax::Expr* value = syntax::value_of(statement);
  const std::string* name = value ? syntax::target_name(syntax::targets_of(statement).front()) : nullptr;
  return name && names.contains(*name) ? value : nullptr;
}

Value condition_of(const Scope& at, const syntax::If& choice) {
  return scalar(lower_numeric(at, choice.condition), choice.condition.span, what);
}

/// `loop` has the passes of the innermost loop around it.
void record(const Scope& at, const FramePtr& loop, const syntax::If& choice, const Value& condition) {
  at.context.loop->choices.push_back({&choice, condition.expr, passes_in(at.frame, loop), pass_count(loop)});
}

/// What the branches of a statement define, for all the passes that reach it.
class Branches {
 public:
  Branches(const Scope& at, const syntax::If& choice) : loop_(at.locals->frame), given_(merge(at, choice)) {}

  void assign_all(const Scope& at) const {
    for (const auto& [text, each] : given_) assign(at, *each.target, each.value);
  }

 private:
  struct Assignment {
    const syntax::Expr* target;
    Value value;
  };
  using Assignments = std::map<std::string, Assignment>;  ///< By the text of the target.

  Assignments merge(const Scope& at, const syntax::If& choice) const {
    const Value condition = condition_of(at, choice);
    record(at, loop_, choice, condition);
    Assignments merged = collect(at, choice.then);
    for (const auto& [text, other] : collect(at, choice.otherwise)) {
      const auto [entry, is_new] = merged.try_emplace(text, other);
      if (is_new) continue;
      const Span where = other.target->span;
      Value& value = entry->second.value;
      value = combine(at, math::Fn::select, std::array{condition, value, other.value},
                      std::array{where, where, where}, where);
    }
    return merged;
  }

  Assignments collect(const Scope& outer, const syntax::Block& block) const {
    Locals own{outer.locals, outer.frame};
    const Scope at = outer.with(own);
    Assignments all;
    const auto add = [&](const Assignment& each) {
      std::string text(each.target->span.text());
      std::erase(text, ' ');
      if (std::holds_alternative<syntax::Name>(each.target->node))
        define(at, text, each.value, each.target->span);
      all.emplace(std::move(text), each);
    };
    for (const syntax::Statement& statement : block) {
      if (const syntax::Expr* value = definition_of(*at.context.loop->rehearsed, statement)) {
        add({&syntax::targets_of(statement).front(), lower_numeric(at, *value)});
      } else if (const auto* choice = std::get_if<syntax::If>(&statement.node)) {
        for (const auto& [text, each] : merge(at, *choice)) add(each);
      }
    }
    return all;
  }

  FramePtr loop_;
  Assignments given_;
};

}  // namespace

std::set<std::string> names_behind_conditions(const syntax::Block& body) {
  std::set<std::string> names;
  std::size_t count = 0;
  do {
    count = names.size();
    syntax::for_each_statement(body, [&](const syntax::Statement& statement) {
      if (const auto* choice = std::get_if<syntax::If>(&statement.node))
        add_mentions(choice->condition, names);
      if (const syntax::Expr* value = definition_of(names, statement)) {
        add_mentions(*value, names);
        add_mentions(syntax::targets_of(statement).front(), names);
      }
    });
  } while (names.size() > count);
  return names;
}

void rehearse_block(const Scope& outer, const syntax::Block& block) {
  for (const syntax::Statement& statement : block) {
    Scope at = outer;
    at.statement = statement.span.begin;
    const auto* choice = std::get_if<syntax::If>(&statement.node);
    if (choice && !can_decide(at, choice->condition)) {
      Branches(at, *choice).assign_all(at);
    } else if (choice || std::holds_alternative<syntax::For>(statement.node) ||
               definition_of(*at.context.loop->rehearsed, statement)) {
      lower_statement(at, statement);
    }
  }
}

std::vector<bool> follow_course(const Scope& at, const syntax::If& choice) {
  Loop& loop = *at.context.loop;
  record(at, at.locals->frame, choice, condition_of(at, choice));
  const std::vector<Turn>& turns = loop.guess.at(&choice);
  if (turns.size() != loop.choices.back().passes_of_loop) throw NeedsEarlierPasses{};
  std::vector<bool> holds;
  for (const std::int32_t pass : loop.choices.back().passes) holds.push_back(turns[pass] == Turn::then);
  return holds;
}

Course course_taken(const Scope& at, graph::Substitution& carried) {
  Course course;
  for (const Loop::Choice& choice : at.context.loop->choices) {
    const Values holds = decided(at, carried(choice.condition), choice.statement->condition.span, what);
    std::vector<Turn>& turns = course[choice.statement];
    turns.resize(std::max(turns.size(), choice.passes_of_loop), Turn::unreached);
    for (std::size_t i = 0; i < choice.passes.size(); ++i) {
      // Two groups of an inner loop's passes would share these places.
      if (turns[choice.passes[i]] != Turn::unreached) throw NeedsEarlierPasses{};
      turns[choice.passes[i]] = (*holds)[i % holds->size()] != 0 ? Turn::then : Turn::otherwise;
    }
  }
  return course;
}

bool keeps_to(const Course& taken, const Course& guess) {
  const auto agree = [](Turn turn, Turn guessed) { return turn == Turn::unreached || turn == guessed; };
  return std::ranges::all_of(taken, [&](const auto& entry) {
    return std::ranges::equal(entry.second, guess.at(entry.first), agree);
  });
}

}  // namespace bmi::model
