#include <algorithm>
#include <cmath>

#include "discrete/enumerate.hpp"
#include "discrete/finite.hpp"
#include "plan/independent.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

DrawSource source_of(const model::Model& model, const exact::Posterior& posterior) {
  constexpr double cost_per_unknown = 20;
  const std::size_t width = target::total_size(model.unknowns());
  const auto draw = [&posterior, width](Rng& rng, std::size_t) {
    target::Point values(width);
    posterior.draw(rng, values);
    return values;
  };
  const auto compile = [&model](std::span<const graph::Expr> outputs) {
    return exec::Program(model.unknowns(), outputs);
  };
  return {compile, draw, width, cost_per_unknown * static_cast<double>(width)};
}

void report(const Problem& problem, const exact::Posterior& posterior, Fit& fit) {
  const Options& options = problem.options;
  std::vector<bool> has_gap;
  for (const model::Variable* variable : problem.kept) {
    std::vector<exact::Posterior::Marginal> marginals =
        posterior.marginals(variable->value, {options.interval, options.hdi});
    for (std::size_t i = 0; i < marginals.size(); ++i) {
      has_gap.push_back(marginals[i].needs_draws);
      name_quantity(fit.quantities.emplace_back(std::move(marginals[i].figures)), *variable, i);
    }
  }
  const DrawSource source = source_of(problem.model, posterior);
  fill_from_draws(problem, source, has_gap, fit);
  keep_draws(problem, source, fit);

  fit.log_evidence = posterior.log_evidence();
  if (!std::isnan(fit.log_evidence)) fit.log_evidence_error = 0;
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
