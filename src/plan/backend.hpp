#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "bmi/fit.hpp"
#include "bmi/options.hpp"
#include "exact/solve.hpp"
#include "model/model.hpp"
#include "sample/sampler.hpp"

namespace bmi::plan {

/// What `infer` was asked, with the options already checked.
struct Problem {
  const model::Model& model;
  const Options& options;
  std::vector<const model::Variable*> kept;  ///< The variables that the results hold.
  Deadline deadline;
};

/// A way to an answer, prepared but not yet run.
struct Plan {
  Method method;
  std::string reason;  ///< What makes the method fit, as a sentence; empty if only the refusals before it do.

  /// Fills in the quantities, draws, checks and notes.
  std::function<void(Fit&)> run;
};

using exact::Declined;
using Proposal = std::variant<Plan, Declined>;

// The back ends. Each decides and prepares in one call, so that the two cannot disagree. One that is plainly
// meant for other models declines with no reason.

Proposal propose_closed_form(const Problem& problem);
Proposal propose_simulation(const Problem& problem);
Proposal propose_nuts(const Problem& problem);
Proposal propose_metropolis(const Problem& problem);
Proposal propose_laplace(const Problem& problem);
Proposal propose_map(const Problem& problem);
Proposal propose_mle(const Problem& problem);

}  // namespace bmi::plan
