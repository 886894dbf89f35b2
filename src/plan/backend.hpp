#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "exact/solve.hpp"
#include "model/model.hpp"
#include "sample/sampler.hpp"

namespace bmi::plan {

class Reduction;

/// What `infer` was asked, with the options already checked.
struct Problem {
  const model::Model& model;
  const Options& options;
  std::vector<const model::Variable*> kept;  ///< The variables that the results hold.
  Deadline deadline;
  bool draws_only = false;  ///< Nobody will read the figures, so those that no check needs may be left out.
  bool plans_only = false;  ///< The plan will not be run, so no long trial of a method is made.
  mutable std::shared_ptr<const Reduction> reduction;  ///< Kept by `reduction_of`.
};

using exact::Declined;

/// A rewrite that applies to a model.
struct Rewrite {
  std::string_view name;               ///< As `Options::no_rewrite` spells it.
  std::vector<std::string> variables;  ///< The parameters or likelihoods that it works on.
  std::string effect;                  ///< "sums over every value of z"
};

/// A way to an answer, prepared but not yet run.
struct Plan {
  Method method;
  std::string reason;  ///< What makes the method fit, as a sentence; empty if only the refusals before it do.

  /// Fills in the quantities, draws, checks and notes.
  std::function<void(Fit&)> run;

  std::vector<Rewrite> rewrites;
  std::vector<std::string> outlook;  ///< Sentences on what it will do, for `explain`.
  std::vector<Declined> refusals;    ///< Those of the back ends before it; `choose` fills them in.
};

using Proposal = std::variant<Plan, Declined>;

/// The plan of the first back end that the options allow and that does not decline. Throws if there is none.
Plan choose(const Problem& problem);

/// The model and the data files behind a result.
std::vector<Input> inputs_of(const Model& model, const Data& data);

enum class Figures { wanted, unwanted };

/// A fit with the draws of every parameter, and no reports or inputs.
Fit draw_parameters(const model::Model& model, Options options, Figures figures);

// The back ends. Each decides and prepares in one call, so that the two cannot disagree. One that is plainly
// meant for other models declines with no reason.

Proposal propose_closed_form(const Problem& problem);
Proposal propose_simulation(const Problem& problem);
Proposal propose_quadrature(const Problem& problem);
Proposal propose_nuts(const Problem& problem);
Proposal propose_metropolis(const Problem& problem);
Proposal propose_laplace(const Problem& problem);
Proposal propose_map(const Problem& problem);
Proposal propose_mle(const Problem& problem);

}  // namespace bmi::plan
