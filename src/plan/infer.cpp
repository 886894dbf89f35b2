#include "bmi/infer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "model/lower.hpp"
#include "plan/backend.hpp"
#include "plan/draws/draw_table.hpp"
#include "plan/evidence/evidence.hpp"
#include "plan/options.hpp"
#include "plan/prediction/fresh_reports.hpp"
#include "plan/stacked.hpp"
#include "target/flat.hpp"

namespace bmi {
namespace {

using plan::Proposal;

struct Backend {
  Method method;  ///< The one that asks for it by name.
  Proposal (*propose)(const plan::Problem&);
  std::string_view refusal;  ///< What it means that it declined.
};

/// In the order that they are tried: the most exact first, and the most general last.
constexpr std::array backends{
    Backend{Method::exact, plan::propose_closed_form, "no closed form was found"},
    Backend{Method::exact, plan::propose_simulation, "the prior cannot be simulated forward"},
    Backend{Method::quadrature, plan::propose_quadrature, "quadrature does not suit"},
    Backend{Method::nuts, plan::propose_nuts, "there is no usable gradient"},
    Backend{Method::mh, plan::propose_metropolis, "there is no density to sample"},
    // These run only when they are asked for, and never decline.
    Backend{Method::laplace, plan::propose_laplace},
    Backend{Method::map, plan::propose_map},
    Backend{Method::mle, plan::propose_mle},
};

/// A `Quantity`, with its names and its distribution function.
constexpr double bytes_per_summary = 2 * sizeof(Quantity);

std::string as_sentence(std::string text) {
  if (text.front() >= 'a' && text.front() <= 'z') text.front() = static_cast<char>(text.front() - 'a' + 'A');
  return text + ".";
}

plan::Plan first_that_accepts(const plan::Problem& problem) {
  using namespace plan;
  const Method asked = problem.options.method;
  if (!problem.model.has_likelihood() && asked != Method::map) require_proper_priors(problem.model);
  std::vector<std::string> reasons;
  std::vector<Declined> refusals;
  for (const Backend& backend : backends) {
    if (!allows(problem.options, backend.method)) continue;
    problem.deadline.throw_if_cancelled();
    Proposal proposal = backend.propose(problem);
    if (auto* chosen = std::get_if<Plan>(&proposal)) {
      if (!chosen->reason.empty()) reasons.push_back(chosen->reason);
      chosen->reason = reasons.empty() ? "It was asked for." : join(reasons, " ");
      chosen->refusals = std::move(refusals);
      return std::move(*chosen);
    }
    const auto& declined = std::get<Declined>(proposal);
    if (declined.reason.empty()) continue;
    refusals.push_back({format("{}: {}", backend.refusal, declined.reason), declined.where});
    reasons.push_back(as_sentence(refusals.back().reason));
  }
  if (!refusals.empty() && asked != Method::automatic) {
    fail(refusals.front().where, refusals.front().reason, "leave the method to bmi, and it will sample");
  }
  fail_internal("every method declined");
}

plan::Plan choose_if_proper(const plan::Problem& problem) {
  plan::Plan chosen = plan::choose(problem);
  plan::screen_improper_priors(problem.model, chosen.method);
  return chosen;
}

Fit carry_out(const plan::Problem& problem, const plan::Plan& chosen, std::vector<Input> inputs) {
  const Options& options = problem.options;
  Fit fit{.method = chosen.method,
          .reason = chosen.reason,
          .prior_only = !problem.model.has_likelihood(),
          .notes = problem.model.notes,
          .seed = options.seed,
          .interval = options.interval,
          .hdi = options.hdi,
          .inputs = std::move(inputs)};
  problem.deadline.throw_if_cancelled();
  const auto elements = static_cast<double>(target::total_size(plan::values_of(problem.kept)));
  const MemoryClaim claim = claim_memory(problem.draws_only ? 0 : elements * bytes_per_summary,
                                         {"the summaries", "keep only the variables that you need"});
  chosen.run(fit);
  if (plan::wants_evidence(options) && std::isnan(fit.log_evidence)) fit.trusted = false;
  problem.deadline.distrust_if_cancelled(fit.trusted, fit.warnings);
  return fit;
}

}  // namespace

std::vector<Input> plan::inputs_of(const Model& model, const Data& data) {
  const Source& source = *model.program().source;
  std::vector<Input> inputs = data.catalogue().inputs();
  inputs.insert(inputs.begin(), {source.name, format("{:016x}", hash_bytes(source.text))});
  return inputs;
}

plan::Plan plan::choose(const Problem& problem) {
  const Interruptible interruptible;
  std::optional<Plan> stacked = plan_stacked(problem, first_that_accepts);
  return stacked ? std::move(*stacked) : first_that_accepts(problem);
}

Fit infer(const Model& model, Data data, const Options& options) {
  plan::validate(options);
  const Deadline deadline = plan::deadline_of(options);
  const Allowance allowance(options);
  const model::Model lowered = model::lower(model.program(), data.catalogue());
  plan::FreshReports fresh(model, data, lowered, options);
  const Options& fitting = fresh.fitting_options();
  std::vector<Input> inputs = plan::inputs_of(model, std::exchange(data, {}));
  const plan::Problem problem{lowered, fitting, plan::kept_variables(lowered, fitting), deadline};
  const plan::Plan chosen = choose_if_proper(problem);
  if (plan::wants_evidence(options)) plan::require_evidence(lowered, chosen.method);

  fresh.expect(chosen.method);
  Fit fit = carry_out(problem, chosen, std::move(inputs));
  fresh.complete(fit);
  return fit;
}

Fit plan::draw_parameters(const model::Model& model, Options options, Figures figures) {
  const Allowance allowance(options);
  options.draw_exact = true;
  Problem problem{model, options, {}, deadline_of(options), figures == Figures::unwanted};
  for (const model::Variable& variable : model.variables) {
    if (!variable.is_report) problem.kept.push_back(&variable);
  }
  return carry_out(problem, choose_if_proper(problem), {});
}

}  // namespace bmi
