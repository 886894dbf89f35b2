#include "model/lowering/data_statements.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/csv/table.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/names.hpp"
#include "model/lowering/ranked.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

using Item = syntax::DataStatement::Item;

using Outcomes = std::map<std::string, std::size_t>;

/// Adds the names whose values `expr` is made of; an index only chooses between values.
void add_outcomes(const syntax::Expr& expr, std::size_t place, Outcomes& outcomes) {
  if (const auto* name = std::get_if<syntax::Name>(&expr.node)) outcomes.try_emplace(name->text, place);
  if (const auto* index = std::get_if<syntax::Index>(&expr.node))
    return add_outcomes(*index->array, place, outcomes);
  syntax::for_each_child(expr, [&](const syntax::Expr& child) { add_outcomes(child, place, outcomes); });
}

/// The names on the left of a `~` and those that they are defined from, each with where that statement
/// begins.
Outcomes outcomes_of(const syntax::Block& program) {
  std::vector<const syntax::Definition*> definitions;
  Outcomes outcomes;
  syntax::for_each_statement(program, [&](const syntax::Statement& statement) {
    if (const auto* definition = std::get_if<syntax::Definition>(&statement.node))
      definitions.push_back(definition);
    if (const auto* draw = std::get_if<syntax::Draw>(&statement.node))
      add_outcomes(draw->targets[0], statement.span.begin, outcomes);
  });
  for (auto definition = definitions.rbegin(); definition != definitions.rend(); ++definition) {
    const std::string* name = syntax::target_name((*definition)->target);
    if (name && outcomes.contains(*name)) add_outcomes((*definition)->value, outcomes[*name], outcomes);
  }
  return outcomes;
}

/// A value that was typed for a name that the model does not read is a slip.
void refuse_unread(const Context& context, std::span<const std::vector<data::Request>> statements) {
  std::vector<std::string> names;
  for (const std::vector<data::Request>& requests : statements) {
    for (const data::Request& request : requests) {
      names.push_back(request.name);
      names.insert(names.end(), request.headers.begin(), request.headers.end());
    }
  }
  for (const std::string& name : context.catalogue.assigned()) {
    if (std::ranges::count(names, name) > 0) continue;
    const std::string guess = did_you_mean(name, names);
    fail_usage(format("a value is given for '{}', but no data statement of the model reads it", name),
               guess.empty() ? format("to make it a value that can be set, write data {} = …", name) : guess);
  }
}

Axes axes_of(const data::ColumnPtr& column) {
  if (column->table()) return {{Axis::Kind::rows, column->shape()[0], nullptr, column}};
  Axes axes;
  for (const std::size_t length : column->shape()) axes.push_back(Axis::of_positions(length));
  return axes;
}

Value bind_column(const Scope& at, const Item& item, const data::ColumnPtr& column) {
  Cells& cells = at.context.cells;
  const std::string& name = item.name.text;
  const syntax::Expr* levels = listed_levels(item);
  if (levels) rank_levels(at, name, column, *levels);
  Value value{.axes = axes_of(column)};
  Values values = levels ? nullptr : column->numbers();
  if (!values) {
    const Cells::Written& written = cells.written(column, name);
    std::vector<double> codes(written.codes.size());
    std::ranges::transform(written.codes, codes.begin(),
                           [](std::int32_t code) { return code < 0 ? std::nan("") : code; });
    values = share(std::move(codes));
    value.levels = written.levels;
  }
  value.expr = cells.add(at.graph(), column->shape(), std::move(values), {name, {column}});
  return value;
}

Value bind_matrix(const Scope& at, const Item& item, const std::vector<data::ColumnPtr>& columns) {
  const std::string& name = item.name.text;
  Axes axes = axes_of(columns[0]);
  check_size({size_of(columns[0]->shape()), columns.size()}, item.name.span);
  std::vector<std::string> headers;
  for (const data::ColumnPtr& column : columns) {
    if (axes.size() != 1 || !fits(axes_of(column), axes)) {
      fail(item.value->span, format("the columns of '{}' must have the same rows, and '{}' is {}", name,
                                    column->header(), describe(axes_of(column))));
    }
    headers.push_back(column->header());
  }
  std::vector<double> positions(columns.size());
  std::iota(positions.begin(), positions.end(), 1);
  axes.push_back(Axis::of_labels(
      std::make_shared<const Levels>(std::move(headers), std::move(positions), name, Levels::Kind::headers)));
  return {at.context.cells.add(at.graph(), shape_of(axes), data::side_by_side(columns), {name, columns}),
          axes};
}

Value bind_inline(const Scope& at, const Item& item) {
  const Value written = lower(at, *item.value);
  require_array(written, item.value->span);
  const Values values = known(at, written.expr, item.value->span, "inline data");
  Value value{at.context.cells.add(at.graph(), written.expr->shape, values, {item.name.text}), written.axes};
  if (written.levels) {
    value.levels =
        std::make_shared<const Levels>(written.levels->names(), written.levels->numbers(), item.name.text);
  }
  return value;
}

}  // namespace

data::Request request_of(const Item& item) {
  using Kind = data::Request::Kind;
  data::Request request{
      item.value ? Kind::optional : Kind::column, item.name.text, {item.name.text}, false, item.name.span};
  const auto* call = item.value ? std::get_if<syntax::Call>(&item.value->node) : nullptr;
  if (!call || (call->callee.text != "column" && call->callee.text != "columns")) return request;

  request.kind = call->callee.text == "column" ? Kind::column : Kind::columns;
  request.headers.clear();
  request.where = item.value->span;
  for (const syntax::Argument& argument : call->arguments) {
    if (argument.value.get() == listed_levels(item)) continue;
    const auto* header = std::get_if<syntax::Text>(&argument.value->node);
    if (!header)
      fail(argument.value->span, "a header goes in double quotes",
           format("write \"{}\"", argument.value->span.text()));
    request.headers.push_back(header->value);
  }
  if (request.headers.empty() || (request.kind == Kind::column && request.headers.size() > 1)) {
    fail(request.where, "column takes one header, and columns takes one or more");
  }
  return request;
}

void bind_columns(Context& context) {
  context.first_observed = outcomes_of(context.program.statements);
  std::vector<const syntax::DataStatement*> statements;
  std::vector<std::vector<data::Request>> requests;
  for (const syntax::Statement& statement : context.program.statements) {
    const auto* data = std::get_if<syntax::DataStatement>(&statement.node);
    if (!data) continue;
    statements.push_back(data);
    requests.emplace_back();
    for (const Item& item : data->items) {
      requests.back().push_back(request_of(item));
      requests.back().back().is_outcome = context.first_observed.contains(item.name.text);
    }
  }
  refuse_unread(context, requests);
  std::vector<data::Binding> bindings =
      context.bind ? context.bind(requests) : context.catalogue.bind(requests);
  for (std::size_t i = 0; i < statements.size(); ++i)
    context.bindings.emplace(statements[i], std::move(bindings[i]));
}

void lower_data(const Scope& at, const syntax::DataStatement& statement, Span where) {
  const auto binding = at.context.bindings.find(&statement);
  if (binding == at.context.bindings.end())
    fail(where, "a data statement cannot be inside a loop or an if", "move it to the top");
  for (std::size_t i = 0; i < statement.items.size(); ++i) {
    const Item& item = statement.items[i];
    const std::vector<data::ColumnPtr>& columns = binding->second[i];
    const data::Request::Kind kind = request_of(item).kind;
    // An absent outcome may be left for its statements to size.
    if (columns.empty() && kind != data::Request::Kind::optional) continue;
    Value value;
    if (columns.empty()) {
      value = bind_inline(at, item);
    } else if (kind == data::Request::Kind::columns && columns[0]->shape().size() == 1) {
      value = bind_matrix(at, item, columns);
    } else {
      value = bind_column(at, item, columns[0]);
    }
    if (at.context.will_be_replaced(item.name.text)) value.expr = at.context.cells.without_range(value.expr);
    if (kind == data::Request::Kind::optional && !columns.empty()) {
      at.context.model.notes.push_back(
          format("The model's own {} is replaced from {}.", item.name.text, columns[0]->origin()));
    }
    define(at, item.name.text, std::move(value), item.name.span);
  }
}

}  // namespace bmi::model
