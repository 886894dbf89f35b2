#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "discrete/enumerate.hpp"
#include "discrete/finite.hpp"
#include "plan/backend.hpp"
#include "plan/draw_table.hpp"
#include "plan/options.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

// A figure with no closed form comes from independent draws: the most, unless that would store or draw more
// numbers than these budgets.
constexpr std::size_t most_draws = 100'000;
constexpr std::size_t fewest_draws = 4'000;
constexpr std::size_t storage_budget = 4'000'000;
constexpr std::size_t drawing_budget = 100'000'000;

/// The draws are split between this many random streams, so that threads can share the work.
constexpr std::size_t streams = 8;

DrawTable draw_independently(const Problem& problem, const exact::Posterior& posterior, Variables variables,
                             std::size_t chains, std::size_t per_chain, std::string_view purpose) {
  const std::vector<graph::Expr> unknowns = problem.model.unknowns();
  const exec::Program program(unknowns, values_of(variables));
  DrawTable table(variables, chains);
  table.resize(per_chain);
  parallel_for(chains, problem.options.threads, [&](std::size_t chain) {
    Rng rng(problem.options.seed, purpose, chain);
    exec::Machine machine(program);
    target::Point values(target::total_size(unknowns));
    table.record(chain, 0, per_chain, machine, [&](std::size_t) {
      posterior.draw(rng, values);
      return std::span<const double>(values);
    });
  });
  return table;
}

void fill_gaps(Quantity& quantity, const Quantity& estimate) {
  // An exact moment that is undefined does not exist, whatever the draws make of it.
  if (quantity.mcse != 0) {
    quantity.mean = estimate.mean;
    quantity.sd = estimate.sd;
    quantity.mcse = estimate.mcse;
  }
  for (const auto figure : {&Quantity::median, &Quantity::lower, &Quantity::upper}) {
    if (std::isnan(quantity.*figure)) quantity.*figure = estimate.*figure;
  }
  if (quantity.probabilities.empty()) quantity.probabilities = estimate.probabilities;
}

/// Variables that have some figure with no closed form.
struct Incomplete {
  std::vector<const model::Variable*> variables;
  std::vector<std::optional<std::size_t>> gaps;  ///< For each element with one, its place in the results.
};

void complete(const Problem& problem, const exact::Posterior& posterior, const Incomplete& group, Fit& fit) {
  if (group.variables.empty()) return;
  const std::size_t unknowns = std::max<std::size_t>(target::total_size(problem.model.unknowns()), 1);
  const std::size_t affordable = std::min(storage_budget / group.gaps.size(), drawing_budget / unknowns);
  const std::size_t per_stream = std::clamp(affordable, fewest_draws, most_draws) / streams;
  const DrawTable table =
      draw_independently(problem, posterior, group.variables, streams, per_stream, "figures");

  const std::vector<Quantity> estimates = table.summarise(problem.options, true);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (group.gaps[i]) fill_gaps(fit.quantities[*group.gaps[i]], estimates[i]);
  }
  std::vector<std::string> names;
  for (const model::Variable* variable : group.variables) names.push_back(variable->name);
  fit.notes.push_back(format("The figures of {} that have no closed form come from {} independent draws.",
                             join(names), per_stream * streams));
  for (std::string& warning : table.undefined_warnings()) fit.warnings.push_back(std::move(warning));
}

void report(const Problem& problem, const exact::Posterior& posterior, Fit& fit) {
  const Options& options = problem.options;
  Incomplete scalars;  // Apart, so that a long array does not cut their draws.
  Incomplete arrays;
  for (const model::Variable* variable : problem.kept) {
    std::vector<exact::Posterior::Marginal> marginals =
        posterior.marginals(variable->value, {options.interval, options.hdi});
    std::vector<std::optional<std::size_t>> gaps(marginals.size());
    for (std::size_t i = 0; i < marginals.size(); ++i) {
      if (marginals[i].needs_draws) gaps[i] = fit.quantities.size();
      name_quantity(fit.quantities.emplace_back(std::move(marginals[i].figures)), *variable, i);
    }
    if (std::ranges::none_of(marginals, &exact::Posterior::Marginal::needs_draws)) continue;
    Incomplete& group = marginals.size() == 1 ? scalars : arrays;
    group.variables.push_back(variable);
    group.gaps.insert(group.gaps.end(), gaps.begin(), gaps.end());
  }
  complete(problem, posterior, scalars, fit);
  complete(problem, posterior, arrays, fit);

  fit.log_evidence = posterior.log_evidence();
  if (!std::isnan(fit.log_evidence)) fit.log_evidence_error = 0;
  if (options.draw_exact) {
    const std::size_t per_chain = options.draws ? static_cast<std::size_t>(*options.draws) : default_draws;
    fit.draws = draw_independently(problem, posterior, problem.kept, static_cast<std::size_t>(options.chains),
                                   per_chain, "draws")
                    .release();
  }
}

/// Enumeration goes first, since it makes every report exact. Its reason is also the more telling.
auto solve_exactly(const model::Model& model) {
  if (std::ranges::none_of(model.sites, discrete::is_discrete)) return exact::solve(model);
  auto enumerated = discrete::enumerate(model);
  if (!std::holds_alternative<Declined>(enumerated)) return enumerated;
  auto conjugate = exact::solve(model);
  return std::move(std::holds_alternative<Declined>(conjugate) ? enumerated : conjugate);
}

}  // namespace

Proposal propose_closed_form(const Problem& problem) {
  auto solved = solve_exactly(problem.model);
  if (const auto* declined = std::get_if<Declined>(&solved)) return *declined;
  const std::shared_ptr<const exact::Posterior> posterior = std::move(std::get<0>(solved));
  return Plan{Method::exact, posterior->description(),
              [&problem, posterior](Fit& fit) { report(problem, *posterior, fit); }};
}

}  // namespace bmi::plan
