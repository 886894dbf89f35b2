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

/// An axis of positions is one of rows if its length follows theirs. Where that is the same in both, it is
/// if it comes first, unless the model spells the length out.
std::set<std::string> per_row_parameters(const Context& before, const Context& after,
                                         const NewColumns& columns) {
  const auto follows_rows = [&](const Axis& old, const Axis& axis, bool is_first) {
    if (axis.kind == Axis::Kind::rows) return columns.is_new(axis.column);
    return axis.is_plain() && columns.changes_length(old.size, axis.size) &&
           (old.size != axis.size ||
            (is_first && after.program.source->text.find(format("..{}", axis.size)) == std::string::npos));
  };
  std::set<std::string> names;
  for (const auto& [name, symbol] : after.symbols) {
    const auto fitted = before.symbols.find(name);
    if (!symbol.is_parameter || fitted == before.symbols.end()) continue;
    const Axes& old = axes_of(fitted->second);
    const Axes& axes = axes_of(symbol);
    for (std::size_t i = 0; i < std::min(old.size(), axes.size()); ++i) {
      if (follows_rows(old[i], axes[i], i == 0)) names.insert(name);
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
      const bool is_of_rows = axis.kind == Axis::Kind::rows ? columns.is_new(axis.column)
                                                            : axis.is_plain() && old_size != axis.size &&
                                                                  columns.changes_length(old_size, axis.size);
      if (is_of_rows)
        fail(ties[i].where,
             "this ties the rows together, so it cannot predict rows apart from the fitted ones",
             "append the new rows to the data with NA for their outcomes, and predict without --on");
    }
  }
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
  refuse_lags(before, columns.value());

  memory.start_recalling();
  Context after{program, fitted, {std::make_shared<graph::Graph>()}};
  after.draws_outcomes = true;
  after.fitted = &memory;
  after.bind = [&](Requests) { return columns->bindings(); };
  lower_statements(after);
  refuse_ties(before.row_order.ties(), after.row_order.ties(), *columns);

  NewRows rows{.per_row = per_row_parameters(before, after, *columns), .notes = memory.notes()};
  if (before.row_order.has_sequence() && !rows.per_row.empty())
    fail_lags(after.symbols.at(*rows.per_row.begin()).where);
  rows.generative = draw_outcomes(after, Feedback::missing);
  for (const Site& site : rows.generative.model.sites) {
    if (std::ranges::count(rows.generative.outcomes, site.value, &Outcome::value) > 0)
      check_drawable(after.cells, site);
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
