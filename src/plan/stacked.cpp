#include "plan/stacked.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "model/stacking.hpp"
#include "plan/options.hpp"

namespace bmi::plan {
namespace {

/// The same question, of the stacked model.
struct Stacked {
  model::Stacking stacking;
  Problem problem;

  Stacked(model::Stacking own, const Problem& asked)
      : stacking(std::move(own)), problem{stacking.model, asked.options,    asked.kept,
                                          asked.deadline, asked.draws_only, asked.plans_only} {
    for (const model::Variable*& variable : problem.kept)
      variable = stacking.model.variables.data() + (variable - asked.model.variables.data());
  }

  /// With the members of each stack in its place.
  std::vector<std::string> as_written(std::span<const std::string> names) const {
    std::vector<std::string> written;
    for (const std::string& name : names) {
      const auto stack = std::ranges::find(stacking.stacks, name, &model::Stacking::Stack::name);
      if (stack == stacking.stacks.end() || stack->members.front() == name) {
        written.push_back(name);
      } else {
        written.insert(written.end(), stack->members.begin(), stack->members.end());
      }
    }
    return written;
  }
};

}  // namespace

std::optional<Plan> plan_stacked(const Problem& problem, Plan (*choose)(const Problem&)) {
  // Forward simulation is a block of draws at a time, so it gains nothing.
  if (!allows(problem.options, rewrite::stacking) || !problem.model.has_likelihood()) return {};
  std::optional<model::Stacking> stacking = model::stack_like_sites(problem.model);
  if (!stacking) return {};
  const auto stacked = std::make_shared<const Stacked>(std::move(*stacking), problem);
  Plan plan = choose(stacked->problem);

  std::vector<std::string> names;
  std::size_t count = 0;
  for (const auto& [name, members] : stacked->stacking.stacks) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    count += members.size();
  }
  const std::string what = format("{} statements or passes, on {}, as {}", count, join(names),
                                  count_of(stacked->stacking.stacks.size(), "array"));
  plan.rewrites.insert(plan.rewrites.begin(), {rewrite::stacking, names, "treats " + what});
  for (Rewrite& rewrite : plan.rewrites) rewrite.variables = stacked->as_written(rewrite.variables);
  plan.run = [stacked, what, run = std::move(plan.run)](Fit& fit) {
    // Afterwards, since a fit that is made afresh drops the notes of its first attempt.
    const auto place = std::ssize(stacked->stacking.model.notes);
    run(fit);
    fit.notes.insert(fit.notes.begin() + std::min(place, std::ssize(fit.notes)),
                     format("The rewrite 'stacking' treated {}.", what));
  };
  return plan;
}

}  // namespace bmi::plan
