#include <algorithm>

#include "base/allowance.hpp"
#include "base/format.hpp"
#include "graph/ops.hpp"
#include "model/label_key.hpp"
#include "plan/options.hpp"
#include "plan/prior/drawable.hpp"

namespace bmi {
namespace {

/// Text is summarised by its place among the labels, from 1, and a note says which that is.
model::Variable variable_of(const model::DataName& name, std::vector<std::string>& notes) {
  model::Variable variable = name.given;
  variable.value = name.drawn;
  if (name.drawn_labels.empty()) return variable;
  variable.value = name.drawn + 1;
  notes.push_back(
      format("The values of {} stand for its labels: {}.", variable.name, model::key_to(name.drawn_labels)));
  return variable;
}

/// The outcome as it stands on the left of its statement.
model::Variable variable_of(const model::Outcome& outcome) {
  const model::OutcomeNames& names = outcome.names;
  model::Variable variable = names.arrays.front().names;
  variable.value = outcome.value;
  if (variable.axes.empty() && outcome.value->size == 1) return variable;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < outcome.value->size; ++i)
    labels.push_back(join(names.variable(i).index(names.place_of[i]), ","));
  variable.axes = {{labels.size(), std::make_shared<const std::vector<std::string>>(labels)}};
  return variable;
}

/// Lists the outcomes among the variables, between the parameters and the reports.
void list_outcomes(model::Simulation& simulation) {
  model::Model& model = simulation.generative.model;
  std::vector<model::Variable> outcomes;
  for (model::DataName& name : simulation.names) {
    if (name.is_told_by_condition) name.drawn = {};  // The condition says more than the label's number.
    if (name.drawn) outcomes.push_back(variable_of(name, model.notes));
  }
  for (const model::Outcome* outcome : plan::one_way_outcomes(simulation))
    outcomes.push_back(variable_of(*outcome));
  model.variables.insert(std::ranges::find(model.variables, true, &model::Variable::is_report),
                         outcomes.begin(), outcomes.end());
  const auto is_survival = [](const model::Outcome& outcome) { return outcome.lower || outcome.upper; };
  if (std::ranges::any_of(simulation.generative.outcomes, is_survival))
    model.notes.emplace_back("Outcomes that the data censor at their own values are drawn uncensored.");
}

}  // namespace

Fit simulate(const Model& model, const Data& data, const Options& options,
             const SimulateOptions& simulation) {
  plan::validate(options);
  const Allowance allowance(options);
  const Deadline deadline = plan::deadline_of(options);
  model::Simulation drawable = plan::lower_drawable(model, data, simulation);
  list_outcomes(drawable);
  const model::Model& lowered = drawable.generative.model;
  const plan::Problem problem{lowered, options, plan::kept_variables(lowered, options), deadline};

  Fit fit{
      .method = Method::exact,
      .reason =
          "Every parameter and outcome is drawn from its distribution, parents first, so this is the prior.",
      .prior_only = drawable.generative.outcomes.empty(),
      .notes = lowered.notes,
      .seed = options.seed,
      .interval = options.interval,
      .hdi = options.hdi,
      .inputs = plan::inputs_of(model, data)};
  plan::prior_of(drawable, options.seed)->report(problem, fit);
  deadline.distrust_if_cancelled(fit.trusted, fit.warnings);
  return fit;
}

}  // namespace bmi
