#include "plan/calibration/truth.hpp"

#include <cmath>

#include "graph/ops.hpp"
#include "plan/draws/posterior_draws.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;

/// The parameters and the hidden cells, as one draw.
Draws as_draw(const Synthesiser& synthesiser, const Synthetic& synthetic) {
  Draws draw{.chains = 1, .per_chain = 1};
  const std::vector<model::Variable>& variables = synthesiser.model().variables;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].is_report) continue;
    for (std::size_t element = 0; element < synthetic.variables[i].size(); ++element)
      draw.columns.push_back({variables[i].element_name(element), {synthetic.variables[i][element]}});
  }
  for (const auto& [name, value] : synthesiser.hidden_cells(synthetic))
    draw.columns.push_back({name, {value}});
  return draw;
}

/// The elements of all of `outputs` in each of the `chosen` draws, one draw after another.
std::vector<double> evaluate_in(const model::Model& model, std::span<const Expr> outputs, const Draws& draws,
                                std::span<const std::size_t> chosen) {
  const PosteriorDraws unknowns(model, draws);
  exec::Machine machine(exec::Program(model.unknowns(), outputs));
  target::Point point(unknowns.width());
  std::vector<double> values;
  for (const std::size_t draw : chosen) {
    unknowns.read(draw, point);
    std::ranges::copy(target::run_on(machine, point, target::total_size(outputs)),
                      std::back_inserter(values));
  }
  return values;
}

constexpr std::size_t only_draw[] = {0};

}  // namespace

std::unordered_map<std::string, double> true_values(const Synthesiser& synthesiser,
                                                    const Synthetic& synthetic, const model::Model& fitted) {
  const Draws draw = as_draw(synthesiser, synthetic);
  std::unordered_map<std::string, double> truth;
  for (const Draws::Column& column : draw.columns) truth[column.name] = column.values.front();

  // Reports are worked out afresh, since they may read the data in ways that the simulation does not follow.
  std::vector<const model::Variable*> reports;
  for (const model::Variable& variable : fitted.variables) {
    if (variable.is_report) reports.push_back(&variable);
  }
  const std::vector<double> values = evaluate_in(fitted, values_of(reports), draw, only_draw);
  auto value = values.begin();
  for (const model::Variable* report : reports) {
    for (std::size_t i = 0; i < report->value->size; ++i) truth[report->element_name(i)] = *value++;
  }
  truth[std::string(log_likelihood_name)] = log_likelihoods(fitted, draw, only_draw).front();
  return truth;
}

std::vector<double> log_likelihoods(const model::Model& fitted, const Draws& draws,
                                    std::span<const std::size_t> chosen) {
  Expr total = fitted.graph->constant(0);
  for (const model::Site& site : fitted.sites) {
    if (site.role == model::Site::Role::observed) total = total + sum(site.log_density);
  }
  return evaluate_in(fitted, {&total, 1}, draws, chosen);
}

Span find_disagreement(const Synthesiser& synthesiser, const Synthetic& synthetic,
                       const model::Model& complete) {
  constexpr double tolerance = 1e-6;
  std::vector<Expr> terms;
  for (const model::Site& site : complete.sites) terms.push_back(sum(site.log_density));
  const std::vector<double> values = evaluate_in(complete, terms, as_draw(synthesiser, synthetic), only_draw);
  std::map<std::size_t, double> densities;
  for (std::size_t i = 0; i < values.size(); ++i) densities[complete.sites[i].where.begin] += values[i];

  for (const model::Site& site : complete.sites) {
    const auto drawn = synthetic.log_densities.find(site.where.begin);
    const double expected = drawn == synthetic.log_densities.end() ? 0 : drawn->second;
    if (std::abs(densities[site.where.begin] - expected) > tolerance * (1 + std::abs(expected)))
      return site.where;
  }
  return {};
}

}  // namespace bmi::plan
