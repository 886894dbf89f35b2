// The back ends that run Markov chains.

#include <algorithm>

#include "base/diagnostic.hpp"
#include "plan/explain/outlook.hpp"
#include "plan/markov/chains.hpp"
#include "plan/markov/pilot.hpp"
#include "plan/markov/run.hpp"
#include "plan/options.hpp"
#include "target/costly_centring.hpp"
#include "target/jumps.hpp"
#include "target/start.hpp"

namespace bmi::plan {
namespace {

/// With no coordinates to sample, every variable has one value.
void report_certainty(const Problem& problem, target::Target& target, Fit& fit) {
  Rng rng(problem.options.seed);
  const Point only_point = target::StartFinder(target, false).find(rng);  // Throws if it has no density.
  const std::size_t chains =
      problem.options.draw_exact ? static_cast<std::size_t>(problem.options.chains) : 1;
  const std::size_t length = problem.options.draw_exact ? problem.options.draws.value_or(default_draws) : 1;
  exec::Machine machine = target.machine(target.compile(values_of(problem.kept)));
  DrawTable table(problem.kept, chains);
  table.resize(length);
  for (std::size_t chain = 0; chain < chains; ++chain) {
    table.record(chain, 0, length, machine, [&](std::size_t) { return std::span(only_point); });
  }
  fit.quantities = table.summarise(problem.options, true);
  fit.warnings = table.undefined_warnings();
  fit.log_evidence = target.density()->value(only_point);
  fit.log_evidence_error = 0;
  if (problem.options.draw_exact) fit.draws = table.release();
}

void note_discrete(const target::Target& target, Fit& fit) {
  const std::vector<std::string> names = discrete_names(target);
  if (!names.empty()) fit.notes.push_back(format("Gibbs and Metropolis steps moved {}.", join(names)));
}

/// `target`, or one like it without any centring that a pilot shows to cost more than it gains.
std::shared_ptr<target::Target> streamlined(const Problem& problem, std::shared_ptr<target::Target> target,
                                            Method method) {
  if (problem.options.warmup == 0 || !target::has_costly_centring(*target)) return target;
  const std::vector<Point> typical = Pilot(problem, *target, method).scout();
  const std::vector<const model::Site*> needless = target::find_needless_centring(*target, typical);
  if (needless.empty()) return target;
  target = std::make_shared<target::Target>(target->model(), true, &problem.model, needless);
  target->heed(problem.deadline);
  return target;
}

Plan sampling_plan(const Problem& problem, Method method) {
  const auto reduction = reduction_of(problem);
  const auto target = std::make_shared<target::Target>(
      reduction->model(), allows(problem.options, rewrite::centring), &problem.model);
  target->heed(problem.deadline);
  if (target->dimension() == 0) {
    return {Method::exact, "Nothing in the model is uncertain.",
            [&problem, reduction, target](Fit& fit) { report_certainty(problem, *target, fit); }};
  }
  const auto run = [&problem, reduction, target, method](Fit& fit) {
    const MemoryClaim claim = claim_for_chains(problem, target->dimension());
    const std::shared_ptr<target::Target> sampled = streamlined(problem, target, method);
    reduction->add_notes(fit.notes);
    note_discrete(*sampled, fit);
    fit.notes.insert(fit.notes.end(), sampled->notes().begin(), sampled->notes().end());
    run_chains(problem, *sampled, *reduction, method, fit);
  };
  return {method, "", run, rewrites_of(*reduction, *target),
          outlook_of(*target, may_leave_nuts(problem.options, *target, method))};
}

}  // namespace

Proposal propose_nuts(const Problem& problem) {
  const std::vector<graph::Expr> unknowns = problem.model.unknowns();
  if (!unknowns.empty() && std::ranges::all_of(unknowns, [](graph::Expr x) { return x->range.whole; })) {
    // The steps that would run beside NUTS are all that there is to run.
    if (problem.options.method == Method::nuts) return propose_metropolis(problem);
    return Declined{"every parameter is discrete", problem.model.sites.front().where};
  }
  // Jumps slow NUTS down without biasing it, so it still runs when it is asked for.
  if (const model::Site* site = target::find_jump(problem.model);
      site && problem.options.method != Method::nuts) {
    return Declined{format("the density of line {} jumps as a parameter moves", site->where.locate().line),
                    site->where};
  }
  return sampling_plan(problem, Method::nuts);
}

Proposal propose_metropolis(const Problem& problem) { return sampling_plan(problem, Method::mh); }

}  // namespace bmi::plan
