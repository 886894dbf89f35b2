#include <cmath>

#include "base/format.hpp"
#include "bmi/infer.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "model/lower.hpp"
#include "model/stacking.hpp"
#include "plan/given.hpp"

namespace bmi {
namespace {

using graph::Expr;

Evaluation evaluate_at(const model::Model& lowered, const plan::GivenValues& given) {
  // The outputs are each site's log density, each variable, and the gradient in each unknown.
  std::vector<Expr> outputs;
  Expr joint = lowered.graph->constant(0);
  for (const model::Site& site : lowered.sites) joint = joint + outputs.emplace_back(sum(site.log_density));
  for (const model::Variable& variable : lowered.variables) outputs.push_back(variable.value);
  const std::size_t first_slope = outputs.size();
  const std::vector<Expr> unknowns = lowered.unknowns();
  for (const Expr slope : gradient_where_continuous(joint, unknowns, undefined)) outputs.push_back(slope);

  exec::Machine machine(exec::Program(unknowns, outputs));
  target::load(machine, given.unknowns());
  machine.run();
  target::Point gradient(given.unknowns().size());
  target::unload(machine, gradient, first_slope);

  Evaluation result{.notes = lowered.notes};
  for (std::size_t i = 0; i < lowered.sites.size(); ++i) {
    double term = machine.output(i)[0];
    // Densities do not guard against a scale or a value of exactly 0, which no sampler reaches.
    if (std::isnan(term) && lowered.sites[i].role != model::Site::Role::factor) term = -graph::infinity;
    result.log_density += term;
    if (std::isfinite(term)) continue;
    result.notes.push_back(format("The density of line {} is {} here.", lowered.sites[i].where.locate().line,
                                  term < 0 ? "zero" : (term > 0 ? "infinite" : "undefined")));
  }
  for (std::size_t i = 0; i < lowered.variables.size(); ++i) {
    const std::span<const double> values = machine.output(lowered.sites.size() + i);
    for (std::size_t element = 0; element < values.size(); ++element) {
      const std::optional<std::size_t> place = given.unknown_at(i, element);
      const bool has_gradient = place && std::isfinite(result.log_density);
      result.quantities.push_back({lowered.variables[i].element_name(element), values[element],
                                   has_gradient ? gradient[*place] : undefined});
    }
  }
  return result;
}

}  // namespace

Evaluation evaluate(const Model& model, const Data& data, const Data& point) {
  const model::Model lowered = model::lower(model.program(), data.catalogue());
  const plan::GivenValues given(lowered, point);
  given.require(lowered.unknowns());
  given.require_possible();

  if (const std::optional<model::Stacking> stacking = model::stack_like_observations(lowered)) {
    // Only the sites as they were written can say which line has no density.
    Evaluation result = evaluate_at(stacking->model, given);
    if (std::isfinite(result.log_density)) return result;
  }
  return evaluate_at(lowered, given);
}

}  // namespace bmi
