#include "plan/prior/prior.hpp"
#include "target/flat.hpp"

namespace bmi::plan {

Proposal propose_simulation(const Problem& problem) {
  const model::Model& model = problem.model;
  if (model.has_likelihood() || target::total_size(model.unknowns()) == 0) return Declined{};
  const auto prepared = Prior::prepare(model, problem.options.seed);
  if (const auto* declined = std::get_if<Declined>(&prepared)) return *declined;
  const auto run = [&problem, prior = std::get<0>(prepared)](Fit& fit) {
    prior->report(problem, fit);
    if (!prior->has_dropped_any()) fit.log_evidence = fit.log_evidence_error = 0;
  };
  return Plan{Method::exact, "With no data, the model is simulated forward by independent draws.", run};
}

}  // namespace bmi::plan
