#include "model/new_rows.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "model/lowering/feedback.hpp"
#include "model/lowering/fitted.hpp"
#include "model/lowering/new_columns.hpp"
#include "model/lowering/stages.hpp"
#include "model/sites.hpp"

namespace bmi::model {
namespace {

[[noreturn]] void fail_lags(Span where) {
  fail(where,
       "this depends on the order of the rows, as a lag or a trend does, so it cannot predict rows apart "
       "from the fitted ones",
       "to forecast, append the new rows to the data with NA for their outcomes, and predict without --on");
}

const Axes& axes_of(const Symbol& symbol) { return symbol.array ? symbol.array->axes() : symbol.value.axes; }

/// An axis of positions is one of rows if its length follows theirs.
bool follows_rows(std::size_t old_size, const Axis& axis, const NewColumns& columns) {
  if (axis.kind == Axis::Kind::rows) return columns.is_new(axis.column);
  return axis.is_plain() && old_size != axis.size && columns.changes_length(old_size, axis.size);
}

std::set<std::string> per_row_parameters(const Context& before, const Context& after,
                                         const NewColumns& columns) {
  std::set<std::string> names;
  for (const auto& [name, symbol] : after.symbols) {
    const auto fitted = before.symbols.find(name);
    if (!symbol.is_parameter || fitted == before.symbols.end()) continue;
    const Axes& old = axes_of(fitted->second);
    const Axes& axes = axes_of(symbol);
    for (std::size_t i = 0; i < std::min(old.size(), axes.size()); ++i) {
      if (follows_rows(old[i].size, axes[i], columns)) names.insert(name);
    }
  }
  return names;
}

void refuse_lags(Context& fitted, const NewColumns& columns) {
  for (const auto& [table, use] : fitted.row_order.counted_tables()) {
    if (fitted.row_order.matters() && columns.replaces(table)) fail_lags(use.where);
  }
  const Generative fed_back = draw_outcomes(fitted, Feedback::all);
  for (const Site& site : fed_back.model.sites) {
    const bool is_outcome = std::ranges::count(fed_back.outcomes, site.value, &Outcome::value) > 0;
    if (is_outcome && depends_on(site, site.value)) fail_lags(site.where);
  }
}

/// A new row would be drawn as if the fitted rows said nothing of it, and would change with its companions.
void refuse_ties(const RowOrder::Ties& before, const RowOrder::Ties& after, const NewColumns& columns) {
  for (const auto& [place, ties] : after) {
    const auto fitted = before.find(place);
    for (std::size_t i = 0; i < ties.size(); ++i) {
      const Axis& axis = ties[i].axis;
      const bool was_there = fitted != before.end() && i < fitted->second.size();
      const std::size_t old_size = was_there ? fitted->second[i].axis.size : axis.size;
      if (follows_rows(old_size, axis, columns))
        fail(ties[i].where,
             "this ties the rows together, so it cannot predict rows apart from the fitted ones",
             "append the new rows to the data with NA for their outcomes, and predict without --on");
    }
  }
}

void lower_on(Context& context, Fitted& memory, const NewColumns& columns) {
  context.draws_outcomes = true;
  context.fitted = &memory;
  context.bind = [&](Requests) { return columns.bindings(); };
  lower_statements(context);
}

/// An axis of positions that is as long as both the fitted rows and the new ones.
std::optional<RowOrder::Tie> ambiguous_axis(const Context& fitted, const NewColumns& columns) {
  std::vector<RowOrder::Tie> all;
  for (const auto& [name, symbol] : fitted.symbols) {
    if (!symbol.is_parameter) continue;
    for (const Axis& axis : axes_of(symbol)) all.push_back({axis, symbol.where});
  }
  for (const auto& [place, ties] : fitted.row_order.ties()) all.insert(all.end(), ties.begin(), ties.end());
  for (const auto& [axis, where] : all) {
    if (axis.is_plain() && axis.size > 0 && columns.changes_length(axis.size, axis.size))
      return RowOrder::Tie{axis, where};
  }
  return {};
}

std::size_t count_outcomes(const Model& model) {
  std::size_t count = 0;
  for (const Site& site : model.sites) count += site.role == Site::Role::observed ? size_of(site.batch) : 0;
  return count;
}

/// Where lengths do not show which axes follow the rows, a lowering on one row more does. Gives the
/// parameters that have such an axis, and refuses any ties along one. The fit had so many `outcomes`.
std::set<std::string> per_row_by_trial(const Context& before, std::size_t outcomes, const Fitted& memory,
                                       const NewColumns& columns) {
  const std::optional<RowOrder::Tie> doubtful = ambiguous_axis(before, columns);
  if (!doubtful) return {};
  for (const NewColumns& longer : columns.lengthened(doubtful->axis.size)) {
    Fitted own_memory = memory;
    Context trial{before.program, before.catalogue, {std::make_shared<graph::Graph>()}};
    try {
      lower_on(trial, own_memory, longer);
    } catch (const Error&) {
      continue;  // Some length in the model has stayed behind.
    }
    if (count_outcomes(trial.model) == outcomes) continue;
    refuse_ties(before.row_order.ties(), trial.row_order.ties(), longer);
    return per_row_parameters(before, trial, longer);
  }
  fail(doubtful->where,
       format(
           "the model fixes the number of rows at {}, so nothing tells whether this has an element for each "
           "row, which new rows would not share",
           doubtful->axis.size),
       "take the number of rows from the data, as in 1..length(y)");
}

}  // namespace

NewRows lower_for_new_rows(const syntax::Program& program, const data::Catalogue& fitted,
                           const data::Catalogue& fresh) {
  Fitted memory(program);
  std::optional<NewColumns> columns;
  Context before{program, fitted, {std::make_shared<graph::Graph>()}};
  before.draws_outcomes = true;
  before.fitted = &memory;
  before.bind = [&](Requests requests) {
    std::vector<data::Binding> bindings = fitted.bind(requests);
    columns.emplace(requests, bindings, fresh);
    return bindings;
  };
  lower_statements(before);
  const std::shared_ptr<graph::Graph> fitted_graph = before.model.graph;  // The symbols point into it.
  const std::size_t outcomes = count_outcomes(before.model);
  refuse_lags(before, columns.value());

  memory.start_recalling();
  std::set<std::string> per_row = per_row_by_trial(before, outcomes, memory, *columns);
  Context after{program, fitted, {std::make_shared<graph::Graph>()}};
  lower_on(after, memory, *columns);
  refuse_ties(before.row_order.ties(), after.row_order.ties(), *columns);
  per_row.merge(per_row_parameters(before, after, *columns));

  NewRows rows{.per_row = std::move(per_row), .notes = memory.notes()};
  if (before.row_order.has_sequence() && !rows.per_row.empty())
    fail_lags(after.symbols.at(*rows.per_row.begin()).where);
  rows.generative = draw_outcomes(after, Feedback::missing);
  Checked checked;
  for (const Site& site : rows.generative.model.sites) {
    if (std::ranges::count(rows.generative.outcomes, site.value, &Outcome::value) > 0)
      check_drawable(after.cells, site, checked);
  }
  for (const Variable& variable : rows.generative.model.variables)
    after.cells.require_present(variable.value, variable.where);

  for (const Outcome& outcome : rows.generative.outcomes) {
    const std::vector<data::ColumnPtr>& own = outcome.names.arrays[0].columns;
    rows.is_new.push_back(own.empty() || columns->is_new(own[0]));
  }
  // Only single values are new, such as a number of trials, and they bear on every outcome.
  if (std::ranges::count(rows.is_new, true) == 0) rows.is_new.flip();
  return rows;
}

}  // namespace bmi::model
