#include "model/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "graph/build.hpp"
#include "model/jeffreys/resolve.hpp"
#include "model/lowering/blanks.hpp"
#include "model/lowering/feedback.hpp"
#include "model/lowering/stages.hpp"

namespace bmi::model {
namespace {

bool names_categories(const Outcome& outcome, const std::string& name) {
  const OutcomeNames& names = outcome.names;
  return !names.categories.empty() && names.arrays.size() == 1 && names.arrays[0].names.name == name;
}

/// Puts the draws of categorical outcomes among the given cells. Text takes on any labels that it lacks.
void draw_categories(const Generative& generative, DataName& name) {
  const Expr given = name.given.value;
  std::vector<Expr> parts{given};
  Positions source = graph::tabulate(given->size, std::identity{});
  std::int32_t total = graph::position(given->size);
  std::vector<std::string> labels = name.given_labels;
  std::unordered_map<std::string, double> codes;
  for (const std::string& label : labels) codes.emplace(label, codes.size());

  for (const Outcome& outcome : generative.outcomes) {
    if (!names_categories(outcome, name.given.name)) continue;
    std::vector<double> meanings = outcome.names.category_numbers;
    if (!labels.empty() || std::ranges::any_of(meanings, [](double x) { return std::isnan(x); })) {
      std::ranges::transform(outcome.names.categories, meanings.begin(), [&](const std::string& label) {
        const auto [entry, is_new] = codes.emplace(label, codes.size());
        if (is_new) labels.push_back(label);
        return entry->second;
      });
    }
    parts.push_back(graph::lookup(given->graph->constant({meanings.size()}, meanings), outcome.value - 1));
    for (const std::int32_t cell : outcome.names.place_of) source[cell] = total++;
  }
  if (parts.size() == 1) return;
  name.drawn = graph::gather(graph::concat(parts), std::move(source), given->shape);
  name.drawn_labels = std::move(labels);
}

DataName name_of(const Context& context, const Generative& generative, const std::string& text) {
  const Symbol& symbol = context.symbols.at(text);
  const Value& value = symbol.value;
  DataName name{.given = {text, symbol.where, false, {}, value.expr},
                .columns = context.cells.origin(value.expr).columns,
                .is_matrix = !value.axes.empty() && value.axes.back().kind == Axis::Kind::columns};
  for (const Axis& axis : value.axes) name.given.axes.push_back(axis.labels());
  if (value.levels) name.given_labels = value.levels->names();
  name.gives_levels = std::ranges::any_of(context.category_labels, [&](const auto& entry) {
    return entry.second->source() == text && !entry.second->are_ranked();
  });
  draw_categories(generative, name);
  const auto filled = std::ranges::find(generative.data, text, &Variable::name);
  if (name.drawn || filled == generative.data.end()) return name;
  name.drawn = filled->value;
  name.drawn_labels = name.given_labels;
  name.is_told_by_condition = !name.given_labels.empty();
  return name;
}

}  // namespace

Simulation lower_for_simulation(const syntax::Program& program, const data::Catalogue& catalogue,
                                std::optional<std::size_t> rows) {
  Context context{program, catalogue, {std::make_shared<graph::Graph>()}};
  context.bind = [&](Requests requests) { return bind_with_blanks(program, catalogue, requests, rows); };
  context.draws_outcomes = context.replaces_outcomes = true;
  lower_statements(context);
  resolve_jeffreys(context.model);

  Simulation simulation;
  const auto factor = std::ranges::find(context.model.sites, Site::Role::factor, &Site::role);
  if (factor != context.model.sites.end()) simulation.factor = factor->where;
  simulation.generative = draw_outcomes(context, Feedback::all);
  Checked checked;
  for (const Site& site : simulation.generative.model.sites) check_drawable(context.cells, site, checked);
  for (const syntax::Statement& statement : program.statements) {
    const auto* data = std::get_if<syntax::DataStatement>(&statement.node);
    if (!data) continue;
    for (const auto& item : data->items)
      simulation.names.push_back(name_of(context, simulation.generative, item.name.text));
  }
  return simulation;
}

}  // namespace bmi::model
