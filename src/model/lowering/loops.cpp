#include "model/lowering/loops.hpp"

#include <bit>
#include <numeric>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "graph/scan.hpp"
#include "model/lowering/iteration.hpp"
#include "model/lowering/limits.hpp"
#include "model/lowering/passes.hpp"
#include "model/lowering/statements.hpp"
#include "model/sites.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

/// What a loop repeats: the iterators after its first, and then its statements.
struct Body {
  std::span<const syntax::Iterator> iterators;
  const syntax::Block& statements;

  void lower(const Scope& at) const {
    if (at.passes() == 0) return;
    if (iterators.empty()) return lower_block(at, statements);
    std::vector<FramePtr> groups;
    try {
      lower_loop(at, iterators, statements);
    } catch (const Ragged& ragged) {
      groups = ragged.groups_in(at.frame);
    }
    for (const FramePtr& group : groups) lower(at.in(group));
  }

  std::set<std::string> arrays_given() const {
    std::set<std::string> names;
    syntax::for_each_statement(statements, [&](const syntax::Statement& statement) {
      for (const syntax::Expr& target : syntax::targets_of(statement)) {
        const std::string* name = syntax::target_name(target);
        if (name && std::holds_alternative<syntax::Index>(target.node)) names.insert(*name);
      }
    });
    return names;
  }
};

/// Replaces the stand-ins for carried values, now that the loop has given every element.
void tie_carried_values(Context& context, std::size_t first_site) {
  std::vector<Expr> stand_ins;
  std::vector<Expr> definitions;
  for (const Loop::Carried& use : context.loop->carried) {
    stand_ins.push_back(use.stand_in);
    const Expr given = context.symbols.at(use.array).array->take(use.elements, use.when, use.where);
    definitions.push_back(graph::reshape(given, use.stand_in->shape));
  }
  graph::Substitution carried;
  const std::vector<Expr> solutions = graph::resolve(stand_ins, definitions);
  for (std::size_t i = 0; i < stand_ins.size(); ++i) carried.replace(stand_ins[i], solutions[i]);

  for (const std::string& name : context.loop->arrays) {
    const auto symbol = context.symbols.find(name);
    if (symbol != context.symbols.end() && symbol->second.array) symbol->second.array->settle(carried);
  }
  for (Site& site : std::span(context.model.sites).subspan(first_site)) substitute(site, carried);
}

/// Lowers the passes of an outermost loop together, or else leaves everything as it was.
bool try_together(const Scope& at, Locals passes, const Body& body) {
  Context& context = at.context;
  context.loop = Loop{body.arrays_given()};
  std::map<std::string, Symbol> before;
  for (const std::string& name : context.loop->arrays) {
    if (context.symbols.contains(name)) before.emplace(name, context.symbols.at(name));
  }
  const std::size_t first_site = context.model.sites.size();
  const std::size_t parameter_elements = context.parameter_elements;
  try {
    body.lower(at.with(passes));
    tie_carried_values(context, first_site);
    context.loop.reset();
    return true;
  } catch (const NeedsEarlierPasses&) {
    for (const std::string& name : context.loop->arrays) context.symbols.erase(name);
    context.symbols.merge(before);
    context.model.sites.resize(first_site);
    context.parameter_elements = parameter_elements;
    context.loop.reset();
    return false;
  }
}

Locals passes_from(Locals passes, std::size_t first) {
  Positions rest(pass_count(passes.frame) - first);
  std::iota(rest.begin(), rest.end(), static_cast<std::int32_t>(first));
  Value& variable = passes.names.begin()->second.parts[0];
  variable = take_passes(variable, rest);
  passes.frame = make_frame(nullptr, Positions(rest.size(), 0));
  return passes;
}

Locals one_pass(Locals passes, std::size_t pass) {
  Value& variable = passes.names.begin()->second.parts[0];
  variable = take_passes(variable, {static_cast<std::int32_t>(pass)});
  variable.expr = graph::reshape(variable.expr, shape_of(variable.axes));
  variable.per_pass = false;
  passes.frame = nullptr;
  return passes;
}

}  // namespace

void lower_loop(const Scope& at, std::span<const syntax::Iterator> iterators,
                const syntax::Block& statements) {
  const Body body{iterators.subspan(1), statements};
  Locals passes = iterate(at, iterators[0]);
  if (at.context.loop) return body.lower(at.with(passes));

  // Often only the first few passes are special, so the rest are tried together again after each of those.
  constexpr std::size_t last_try = 16;
  const std::size_t count = pass_count(passes.frame);
  for (std::size_t pass = 0; pass < count; ++pass) {
    if (pass <= last_try && std::popcount(pass) <= 1 && try_together(at, passes_from(passes, pass), body))
      return;
    if (++at.context.passes_one_by_one + (pass >= last_try ? count - pass - 1 : 0) >
        limit::passes_one_by_one) {
      fail(iterators[0].over->span,
           format(
               "what this loop does depends on its earlier passes, and the limit for such loops is {} passes",
               limit::passes_one_by_one),
           "choose between values with if(condition, a, b), in place of an if statement");
    }
    Locals alone = one_pass(passes, pass);
    body.lower(at.with(alone));
  }
}

}  // namespace bmi::model
