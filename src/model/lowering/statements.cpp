#include "model/lowering/statements.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "model/lowering/calls.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/course.hpp"
#include "model/lowering/data_statements.hpp"
#include "model/lowering/draws.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/fitted.hpp"
#include "model/lowering/loops.hpp"
#include "model/lowering/names.hpp"
#include "model/lowering/passes.hpp"
#include "model/lowering/target.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

/// `value_in` gives the right side, which is written at `right`, in a scope.
void assign(const Scope& at, const syntax::Expr& left, Span right, const auto& value_in) {
  if (const auto* name = std::get_if<syntax::Name>(&left.node))
    return define(at, name->text, value_in(at), left.span);

  const auto& index = std::get<syntax::Index>(left.node);
  Target piece(at, index, left.span);
  const Scope inner = piece.scope();
  const Value written = value_in(inner);
  const Value value = numeric(inner, written, right);
  if (value.is_total && piece.has_level_axis()) {
    fail(right, "this is one total over everything, so every level would get the same value",
         format("for a total within each level, write {0} = [sum(x[{1} == level]) for level in levels({1})]",
                index.array->span.text(), index.indices[0].span.text()));
  }
  const Layout layout = piece.layout(layout_of(value));
  Expr values = spread_fully(inner, value, layout, right, left.span);
  // In a loop that goes pass by pass, each pass would otherwise compute all the earlier ones again.
  if (at.locals && !at.frame && !values->varies && at.context.cells.missing_in(values).empty()) {
    values =
        at.context.cells.add(at.graph(), values->shape, exec::evaluate(values), {*syntax::target_name(left)});
  }
  piece.give(layout, {}, values, written.is_condition);
}

void assign(const Scope& at, const syntax::Expr& left, const syntax::Expr& right) {
  assign(at, left, right.span, [&](const Scope& inner) { return lower(inner, right); });
}

/// Whether a condition holds in each pass. `and` and `or` stop early, so `t > 1 and y[t-1] > 0` is safe.
std::vector<bool> decide(const Scope& at, const syntax::Expr& condition) {
  using syntax::Operator;
  const auto* chain = std::get_if<syntax::Chain>(&condition.node);
  if (!chain || (chain->ops[0] != Operator::logical_and && chain->ops[0] != Operator::logical_or)) {
    constexpr std::string_view what = "the condition of an if statement";
    const Values holds =
        decided(at, scalar(lower_numeric(at, condition), condition.span, what).expr, condition.span, what);
    std::vector<bool> in_pass(at.passes());
    for (std::size_t pass = 0; pass < in_pass.size(); ++pass)
      in_pass[pass] = (*holds)[pass % holds->size()] != 0;
    return in_pass;
  }
  std::vector<bool> holds = decide(at, chain->operands[0]);
  for (std::size_t i = 0; i < chain->ops.size(); ++i) {
    const FramePtr open = divide_passes(at, holds)[chain->ops[i] == Operator::logical_and ? 0 : 1];
    if (open->outer_pass.empty()) continue;
    const std::vector<bool> next = decide(at.frame ? at.in(open) : at, chain->operands[i + 1]);
    for (std::size_t pass = 0; pass < next.size(); ++pass) holds[open->outer_pass[pass]] = next[pass];
  }
  return holds;
}

struct Lowerer {
  const Scope& at;
  Span where;

  void operator()(const syntax::DataStatement& data) const { lower_data(at, data, where); }
  void operator()(const syntax::Definition& definition) const {
    assign(at, definition.target, definition.value);
  }
  void operator()(const syntax::Draw& draw) const { lower_draw(at, draw, where); }
  void operator()(const syntax::FunctionDefinition& function) const { define_function(at, function); }
  void operator()(const syntax::For& loop) const { lower_loop(at, loop.iterators, loop.body); }

  void operator()(const syntax::Report& report) const {
    const std::string* name = syntax::target_name(report.target);
    ensure(name != nullptr, "a report has a name");
    const bool is_plain = std::holds_alternative<syntax::Name>(report.target.node);
    if (at.locals && is_plain) {
      fail(where, format("'{}' would be reported again in every pass of the loop", *name),
           format("report one element a pass, as in report {}[i] = …", *name));
    }
    if (report.value) assign(at, report.target, *report.value);
    Symbol* symbol = find_symbol(at, *name);
    if (!symbol) {
      look_up(at, *name, report.target.span);
      fail(report.target.span, format("'{}' is a constant of the language", *name), "write report name = …");
    }
    if (!symbol->reported_at) symbol->reported_at = where;
  }

  void operator()(const syntax::Factor& factor) const {
    const Value value = lower_numeric(at, factor.value);
    const Expr terms = spread_fully(at, value, {value.axes, at.frame != nullptr}, where, where);
    at.context.model.sites.push_back({.role = Site::Role::factor,
                                      .name = "factor",
                                      .where = where,
                                      .batch = terms->shape,
                                      .log_density = terms});
  }

  void operator()(const syntax::If& choice) const {
    const bool is_guessed = at.context.loop && at.context.loop->guess.contains(&choice);
    const std::array frames =
        divide_passes(at, is_guessed ? follow_course(at, choice) : decide(at, choice.condition));
    for (std::size_t branch = 0; branch < frames.size(); ++branch) {
      const std::size_t passes = pass_count(frames[branch]);
      if (passes > 0)
        lower_block(passes == at.passes() ? at : at.in(frames[branch]),
                    branch == 0 ? choice.then : choice.otherwise);
    }
  }
};

}  // namespace

void lower_statement(Scope at, const syntax::Statement& statement) {
  at.statement = statement.span.begin;
  // How a report or a factor reads the rows has no bearing on the draws of new outcomes.
  std::optional<RowOrder> order;
  if (at.context.fitted && (at.context.fitted->is_for_reports(at.statement) ||
                            std::holds_alternative<syntax::Factor>(statement.node)))
    order = at.context.row_order;
  std::vector<FramePtr> groups;
  try {
    std::visit(Lowerer{at, statement.span}, statement.node);
  } catch (const Ragged& ragged) {
    // A statement lowers its expressions before it changes anything, so it can start again.
    groups = ragged.groups_in(at.frame);
  }
  for (const FramePtr& group : groups) lower_statement(at.in(group), statement);
  if (order) at.context.row_order = std::move(*order);
}

void assign(const Scope& at, const syntax::Expr& left, const Value& value) {
  assign(at, left, left.span, [&](const Scope&) { return value; });
}

bool can_decide(const Scope& at, const syntax::Expr& condition) {
  try {
    decide(at, condition);
    return true;
  } catch (const NeedsEarlierPasses&) {
    return false;
  }
}

void lower_block(const Scope& at, const syntax::Block& block) {
  if (at.context.loop && at.context.loop->rehearsed) return rehearse_block(at, block);
  for (const syntax::Statement& statement : block) lower_statement(at, statement);
}

}  // namespace bmi::model
