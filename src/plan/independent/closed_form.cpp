#include <algorithm>
#include <cmath>

#include "discrete/enumerate.hpp"
#include "discrete/finite.hpp"
#include "plan/evidence/evidence.hpp"
#include "plan/independent/halves.hpp"
#include "plan/independent/independent.hpp"
#include "target/flat.hpp"
#include "target/narrow.hpp"

namespace bmi::plan {
namespace {

/// Its draws serve for `wanted` alone.
DrawSource source_of(const model::Model& model, const exact::Posterior& posterior, Variables wanted) {
  constexpr double cost_per_unknown = 100;
  const std::size_t width = target::total_size(model.unknowns());
  const exact::Posterior::PartialDraw part =
      posterior.partial_draw(values_of(wanted))
          .value_or(
              exact::Posterior::PartialDraw{std::bind_front(&exact::Posterior::draw, &posterior), width});
  const auto draw = [part, width](Rng& rng, std::size_t) {
    target::Point values(width);
    part.draw(rng, values);
    return values;
  };
  const auto compile = [&model](std::span<const graph::Expr> outputs) {
    return exec::Program(model.unknowns(), outputs);
  };
  return {compile, draw, width,
          static_cast<double>(width) + cost_per_unknown * static_cast<double>(part.count)};
}

void report(const Problem& problem, const exact::Posterior& posterior, Fit& fit) {
  const Options& options = problem.options;
  if (problem.draws_only) return keep_draws(problem, source_of(problem.model, posterior, problem.kept), fit);
  fit.quantities.reserve(target::total_size(values_of(problem.kept)));
  std::vector<bool> has_gap;
  std::vector<const model::Variable*> incomplete;
  for (const model::Variable* variable : problem.kept) {
    std::size_t element = 0;
    bool needs_draws = false;
    posterior.marginals(
        variable->value, {options.interval, options.hdi}, [&](exact::Posterior::Marginal marginal) {
          needs_draws = needs_draws || marginal.needs_draws;
          has_gap.push_back(marginal.needs_draws);
          name_quantity(fit.quantities.emplace_back(std::move(marginal.figures)), *variable, element++);
        });
    if (needs_draws) incomplete.push_back(variable);
  }
  fill_from_draws(problem, source_of(problem.model, posterior, incomplete), has_gap, fit);
  if (options.draw_exact) keep_draws(problem, source_of(problem.model, posterior, problem.kept), fit);

  const model::Model& model = problem.model;
  if (std::ranges::any_of(model.sites, discrete::is_discrete) && find_unnormalised_prior(model)) {
    std::ranges::copy(target::narrowed_supports(model).notes, std::back_inserter(fit.notes));
    return;
  }
  fit.log_evidence = posterior.log_evidence();
  if (!std::isnan(fit.log_evidence)) fit.log_evidence_error = 0;
}

/// Enumeration goes first, since it makes every report exact. Its reason is also the more telling.
auto solve_exactly(const model::Model& model) {
  if (std::ranges::none_of(model.sites, discrete::is_discrete)) return exact::solve(model);
  auto enumerated = discrete::enumerate(model);
  if (!std::holds_alternative<Declined>(enumerated)) return enumerated;
  auto conjugate = exact::solve(model);
  if (!std::holds_alternative<Declined>(conjugate)) return conjugate;
  if (auto halves = solve_by_halves(model)) enumerated = std::move(halves);
  return enumerated;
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
