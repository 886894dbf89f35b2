#include "model/lowering/loops.hpp"

#include <bit>
#include <numeric>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "graph/scan.hpp"
#include "model/lowering/course.hpp"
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

/// One try at lowering the passes of an outermost loop together. Unless it is kept, everything is left as it
/// was.
class Attempt {
 public:
  Attempt(const Scope& at, const Body& body, Loop loop)
      : at_(at),
        body_(body),
        first_site_(at.context.model.sites.size()),
        parameter_elements_(at.context.parameter_elements) {
    loop.arrays = body.arrays_given();
    for (const std::string& name : loop.arrays) {
      if (at.context.symbols.contains(name)) before_.emplace(name, at.context.symbols.at(name));
    }
    at.context.loop = std::move(loop);
  }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  ~Attempt() {
    Context& context = at_.context;
    if (!is_kept_) {
      for (const std::string& name : loop().arrays) context.symbols.erase(name);
      context.symbols.merge(before_);
      context.model.sites.resize(first_site_);
      context.parameter_elements = parameter_elements_;
    }
    context.loop.reset();
  }

  /// Empty if the passes cannot go together.
  std::optional<Course> run(Locals passes) {
    try {
      body_.lower(at_.with(passes));
      solve_for_carried_values();
      return course_taken(at_, carried_);
    } catch (const NeedsEarlierPasses&) {
      return {};
    }
  }

  void keep() {
    Context& context = at_.context;
    for (const std::string& name : loop().arrays) {
      const auto symbol = context.symbols.find(name);
      if (symbol != context.symbols.end() && symbol->second.array) symbol->second.array->settle(carried_);
    }
    for (Site& site : std::span(context.model.sites).subspan(first_site_)) substitute(site, carried_);
    is_kept_ = true;
  }

 private:
  const Loop& loop() const { return *at_.context.loop; }

  void solve_for_carried_values() {
    std::vector<Expr> stand_ins;
    std::vector<Expr> definitions;
    for (const Loop::Carried& use : loop().carried) {
      stand_ins.push_back(use.stand_in);
      const Expr given = at_.context.symbols.at(use.array).array->take(use.elements, use.when, use.where);
      definitions.push_back(graph::reshape(given, use.stand_in->shape));
    }
    const std::vector<Expr> solutions = graph::resolve(stand_ins, definitions);
    for (std::size_t i = 0; i < stand_ins.size(); ++i) carried_.replace(stand_ins[i], solutions[i]);
  }

  const Scope& at_;
  const Body& body_;
  std::map<std::string, Symbol> before_;
  std::size_t first_site_;
  std::size_t parameter_elements_;
  graph::Substitution carried_;
  bool is_kept_ = false;
};

bool try_course(const Scope& at, const Locals& passes, const Body& body, const Course& guess) {
  Attempt attempt(at, body, {.guess = guess});
  const std::optional<Course> taken = attempt.run(passes);
  if (!taken || !keeps_to(*taken, guess)) return false;
  attempt.keep();
  return true;
}

bool try_together(const Scope& at, const Locals& passes, const Body& body) {
  if (try_course(at, passes, body, {})) return true;
  // A fault may lie in a branch that is never taken. One that is real is met again, pass by pass.
  try {
    const std::optional<Course> guess =
        Attempt(at, body, {.rehearsed = names_behind_conditions(body.statements)}).run(passes);
    return guess && !guess->empty() && try_course(at, passes, body, *guess);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::input) throw;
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
           "use if(condition, a, b) in place of an if statement, or of a range that they decide");
    }
    Locals alone = one_pass(passes, pass);
    body.lower(at.with(alone));
  }
}

}  // namespace bmi::model
