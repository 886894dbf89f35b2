#include "model/lower.hpp"

#include <algorithm>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "model/jeffreys/resolve.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/data_statements.hpp"
#include "model/lowering/fresh.hpp"
#include "model/lowering/missing.hpp"
#include "model/lowering/names.hpp"
#include "model/lowering/requirements.hpp"
#include "model/lowering/stages.hpp"
#include "model/lowering/statements.hpp"
#include "model/sites.hpp"

namespace bmi::model {
namespace {

void refuse_forgotten_data(const Context& context) {
  for (const auto& [name, symbol] : context.symbols) {
    if (!symbol.is_parameter || symbol.is_used) continue;
    if (const data::ColumnPtr column = column_named_like(context, name)) {
      fail(symbol.where,
           format("this makes '{}' a parameter that nothing uses, but {} has data of that name", name,
                  column->origin()),
           format("to observe it, add 'data {}' above", name));
    }
  }
}

void refuse_gaps(const RowOrder& order) {
  if (!order.matters()) return;
  for (const auto& [table, use] : order.counted_tables()) {
    if (const std::optional<Location> gap = use.column->gap()) {
      fail(*gap, "this empty row might be a gap, and the model depends on the positions of the rows",
           "write NA in it if it is a gap, and otherwise remove it",
           {{use.where.locate(), "positions matter here"}});
    }
  }
}

void list_variables(const Scope& at) {
  auto& variables = at.context.model.variables;
  for (auto& [name, symbol] : at.context.symbols) {
    if (!symbol.is_parameter && !symbol.reported_at) continue;
    const Span where = symbol.is_parameter ? symbol.where : *symbol.reported_at;
    const Value value =
        numeric(at, symbol.array ? symbol.array->whole(at.moment(), where) : symbol.value, where);
    Variable variable{name, where, !symbol.is_parameter, {}, value.expr};
    for (const Axis& axis : value.axes) variable.axes.push_back(axis.labels());
    variables.push_back(std::move(variable));
  }
  std::ranges::sort(variables, {}, [](const Variable& variable) {
    return std::pair(variable.is_report, variable.where.begin);
  });
}

void drop_empty_observations(Model& model) {
  std::erase_if(model.sites,
                [](const Site& site) { return site.role != Site::Role::latent && size_of(site.batch) == 0; });
}

void add_density(Cells& cells, Site& site, Checked& checked) {
  if (site.role == Site::Role::factor) return check_defined(cells, site.log_density, site.where, checked);
  for_each_argument(site.distribution,
                    [&](Expr& arg, std::size_t) { check_defined(cells, arg, site.where, checked); });
  check_arguments(cells, site.distribution, site.where, checked);
  if (site.role == Site::Role::observed) {
    check_outcomes(cells, site);
    if (site.value->range.is_condition()) check_defined(cells, site.value, site.where, checked);
  }
  site.log_density = graph::broadcast(dist::log_density(site.distribution, site.value), site.batch);
}

}  // namespace

void lower_statements(Context& context) {
  const Interruptible interruptible;
  const syntax::Program& program = context.program;
  if (program.statements.empty())
    fail(Location{.file = program.source->name}, "this model has no statements");
  const Scope top{context};
  bind_columns(context);
  lower_block(top, program.statements);

  refuse_forgotten_data(context);
  refuse_gaps(context.row_order);
  list_variables(top);
  refuse_fresh_draws_in_posterior(context.model);
  drop_empty_observations(context.model);
  check_observed_once(context);
}

void complete_posterior(Context& context) {
  const Interruptible interruptible;
  remove_fresh_draws(context.model);
  resolve_missing(context);
  drop_empty_observations(context.model);
  resolve_jeffreys(context.model);
  Checked checked;
  for (Site& site : context.model.sites) add_density(context.cells, site, checked);
  for (const Variable& variable : context.model.variables)
    check_defined(context.cells, variable.value, variable.where, checked);
}

Model lower(const syntax::Program& program, const data::Catalogue& catalogue) {
  Context context{program, catalogue, {std::make_shared<graph::Graph>()}};
  lower_statements(context);
  complete_posterior(context);
  return std::move(context.model);
}

}  // namespace bmi::model
