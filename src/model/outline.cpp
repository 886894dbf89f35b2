#include "model/outline.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/lines.hpp"
#include "model/lowering/data_statements.hpp"
#include "model/lowering/stages.hpp"
#include "syntax/influences.hpp"

namespace bmi::model {
namespace {

using Node = Explanation::Variable;

std::string in_words(const Axis& axis) {
  if (axis.kind == Axis::Kind::positions) return count_of(axis.size, "value");
  if (axis.kind == Axis::Kind::rows) return count_of(axis.size, "row");
  return format("{} of {}", count_of(axis.size, axis.kind == Axis::Kind::levels ? "level" : "column"),
                axis.levels->source());
}

std::vector<NamedAxes> axes_in(const Context& context) {
  std::vector<NamedAxes> all;
  for (const auto& [name, symbol] : context.symbols) {
    std::vector<std::string>& names = all.emplace_back(NamedAxes{name}).axes;
    for (const Axis& axis : symbol.array ? symbol.array->axes() : symbol.value.axes) {
      names.emplace_back(axis.kind == Axis::Kind::levels ? axis.levels->source()
                         : axis.kind == Axis::Kind::rows ? "row"
                                                         : "");
    }
  }
  return all;
}

syntax::Names bound_names(const Context& context) {
  syntax::Names names;
  for (const auto& [statement, binding] : context.bindings) {
    for (const syntax::DataStatement::Item& item : statement->items) names.insert(item.name.text);
  }
  return names;
}

void describe_data(Context& context, const Value& value, Node& node) {
  node.kind = Node::Kind::data;
  const std::vector<data::ColumnPtr>& columns = context.cells.origin(value.expr).columns;
  if (!columns.empty()) node.source = columns.front()->origin();
  if (value.levels) node.levels = value.levels->size();
  node.missing = static_cast<std::size_t>(std::ranges::count_if(context.cells.missing_in(value.expr),
                                                                [](std::int32_t cell) { return cell >= 0; }));
}

std::vector<Node> nodes_of(Context& context) {
  syntax::Influences influences = syntax::influences_in(context.program.statements);
  const syntax::Names data = bound_names(context);
  const auto known = [&](const syntax::Names& names) {
    std::vector<std::string> parents(names.begin(), names.end());
    std::erase_if(parents, [&](const std::string& name) { return !context.symbols.contains(name); });
    return parents;
  };

  const Lines lines(*context.program.source);
  std::map<std::size_t, Node> by_place;
  for (const auto& [name, symbol] : context.symbols) {
    Node node{.name = name,
              .kind = symbol.is_parameter  ? Node::Kind::parameter
                      : symbol.reported_at ? Node::Kind::report
                                           : Node::Kind::definition,
              .line = lines.number_of(symbol.where),
              .is_observed = !symbol.is_parameter && influences.drawn.contains(name),
              .parents = known(influences.parents[name])};
    for (const Axis& axis : symbol.array ? symbol.array->axes() : symbol.value.axes)
      node.axes.push_back(in_words(axis));
    if (data.contains(name)) describe_data(context, symbol.value, node);
    by_place.emplace(symbol.where.begin, std::move(node));
  }
  for (const auto& [where, parents] : influences.factors) {
    const std::size_t line = lines.number_of(where);
    by_place.emplace(where.begin, Node{.name = format("factor on line {}", line),
                                       .kind = Node::Kind::factor,
                                       .line = line,
                                       .parents = known(parents)});
  }

  std::vector<Node> nodes;
  for (auto& [place, node] : by_place) nodes.push_back(std::move(node));
  return nodes;
}

}  // namespace

Outline outline(const syntax::Program& program, const data::Catalogue& catalogue) {
  Context context{program, catalogue, {std::make_shared<graph::Graph>()}};
  lower_statements(context);
  complete_posterior(context);
  std::vector<Node> nodes = nodes_of(context);
  return {std::move(context.model), std::move(nodes), axes_in(context)};
}

std::vector<DataName> data_names(const syntax::Program& program) {
  std::vector<DataName> names;
  for (const syntax::Statement& statement : program.statements) {
    const auto* data = std::get_if<syntax::DataStatement>(&statement.node);
    if (!data) continue;
    for (const syntax::DataStatement::Item& item : data->items) {
      const data::Request request = request_of(item);
      names.push_back({request.name, request.headers, request.kind == data::Request::Kind::optional});
    }
  }
  return names;
}

}  // namespace bmi::model
