#include "model/lowering/blanks.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/given.hpp"
#include "data/headers.hpp"
#include "model/lowering/absent.hpp"
#include "model/lowering/data_statements.hpp"
#include "model/lowering/statements.hpp"

namespace bmi::model {
namespace {

using data::ColumnPtr;
using data::Request;

bool is_absent_outcome(const Request& request, std::span<const ColumnPtr> columns) {
  if (!request.is_outcome || request.kind == Request::Kind::optional) return false;
  const auto is_there = [&](const std::string& header) {
    return (request.kind == Request::Kind::columns && data::is_pattern(header)) ||
           std::ranges::any_of(columns, [&](const ColumnPtr& column) {
             return column->header() == request.name || lower_case(column->header()) == lower_case(header);
           });
  };
  return std::ranges::none_of(request.headers, is_there);
}

/// The first column that has rows, from the statement `nearest` if it can be; null if there is none.
ColumnPtr first_with_rows(std::span<const data::Binding> bindings, std::size_t nearest) {
  for (const std::span<const data::Binding> some : {bindings.subspan(nearest, 1), bindings}) {
    for (const data::Binding& binding : some) {
      for (const std::vector<ColumnPtr>& columns : binding) {
        if (!columns.empty() && !columns[0]->shape().empty()) return columns[0];
      }
    }
  }
  return nullptr;
}

/// The shape that each name has if those with no columns are read as parameters, which take theirs from the
/// statements. It is empty if the model cannot be read so, as where it has `log(y) ~` or `length(y)`.
std::map<std::string, Shape> implied_shapes(const syntax::Program& program, const data::Catalogue& catalogue,
                                            const std::vector<data::Binding>& bindings) {
  Context context{program, catalogue, {std::make_shared<graph::Graph>()}};
  context.bind = [&](Requests) { return bindings; };
  context.draws_outcomes = true;
  bind_columns(context);
  try {
    lower_block(Scope{context}, program.statements);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::usage) throw;
    return {};
  }
  std::map<std::string, Shape> shapes;
  for (const auto& [name, symbol] : context.symbols)
    shapes[name] = shape_of(symbol.array ? symbol.array->axes() : symbol.value.axes);
  return shapes;
}

ColumnPtr blank(const std::string& header, const Shape& shape, Span where) {
  check_size(shape, where);
  return data::given_numbers(header, std::vector(size_of(shape), std::nan("")), shape);
}

}  // namespace

std::vector<data::Binding> bind_with_blanks(const syntax::Program& program, const data::Catalogue& catalogue,
                                            Requests statements, std::optional<std::size_t> rows) {
  const std::vector<ColumnPtr> columns = catalogue.columns();
  std::vector<std::vector<Request>> relaxed(statements.begin(), statements.end());
  std::vector<std::pair<std::size_t, std::size_t>> absent;
  for (std::size_t s = 0; s < relaxed.size(); ++s) {
    for (std::size_t i = 0; i < relaxed[s].size(); ++i) {
      if (!is_absent_outcome(relaxed[s][i], columns)) continue;
      relaxed[s][i].kind = Request::Kind::optional;
      absent.emplace_back(s, i);
    }
  }
  const std::vector<data::Binding> present = catalogue.bind(relaxed);
  const auto table = std::ranges::find_if(columns, [](const ColumnPtr& column) { return column->table(); });
  const bool has_table = table != columns.end();
  if (rows && (absent.empty() || has_table)) {
    fail_usage("a number of rows was asked for, but the data already say how many outcomes there are",
               "leave out --rows, or the data file");
  }
  std::map<std::string, Shape> shapes;
  if (!absent.empty() && !rows && !has_table) shapes = implied_shapes(program, catalogue, present);

  std::vector<data::Binding> bindings = present;
  for (const auto& [s, i] : absent) {
    const Request& request = statements[s][i];
    ColumnPtr beside = first_with_rows(present, s);
    if (!beside && has_table) beside = *table;
    if (!rows && !shapes.contains(request.name) && !beside) {
      fail(request.where,
           format("there is no data for '{}', and nothing says how many values it has", request.name),
           "say so, as in --rows 100, or name a data file");
    }
    for (const std::string& header : request.headers) {
      bindings[s][i].push_back(rows ? blank(header, {*rows}, request.where)
                               : shapes.contains(request.name)
                                   ? blank(header, shapes[request.name], request.where)
                                   : absent_column(header, beside));
    }
  }
  return bindings;
}

}  // namespace bmi::model
