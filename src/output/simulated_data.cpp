#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/shape.hpp"
#include "bmi/simulate.hpp"
#include "output/json_writer.hpp"
#include "output/text/figures.hpp"
#include "output/text/layout.hpp"

namespace bmi {
namespace {

using namespace output::json;
using Column = SimulatedData::Column;
using Columns = std::vector<const Column*>;

constexpr std::size_t bytes_per_write = 1 << 16;

/// Text is always quoted, so that none reads as a missing value or a comment. A space, which the reader
/// ignores, keeps a spreadsheet from taking it for a formula.
std::string csv_text(std::string_view text) {
  std::string cell = text.find_first_of("=+-@") == 0 ? "\" " : "\"";
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

std::string csv_header(const std::string& header) {
  const bool is_plain = header.find_first_of("\",;\t\r\n #=+-@") == std::string::npos;
  return is_plain ? header : csv_text(header);
}

std::string csv_cell(const Column& column, std::size_t row) {
  if (column.numbers.empty()) return column.labels[row].empty() ? "NA" : csv_text(column.labels[row]);
  const double value = column.numbers[row];
  if (std::isfinite(value)) return output::exact(value);
  return std::isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf";
}

void write_table(const Columns& columns, const Sink& sink) {
  std::string text;
  const auto add_line = [&](const auto& cell_of) {
    for (const Column* column : columns) text.append(cell_of(*column)) += ',';
    text.back() = '\n';
  };
  add_line([](const Column& column) { return csv_header(column.header); });
  for (std::size_t row = 0; row < size_of(columns.front()->shape); ++row) {
    add_line([row](const Column& column) { return csv_cell(column, row); });
    if (text.size() >= bytes_per_write) sink(std::exchange(text, {}));
  }
  sink(text);
}

std::vector<std::string> write_as_csv(const std::vector<Column>& all, const Sink& sink) {
  const auto outcome = std::ranges::find_if(all, &Column::is_simulated);
  ensure(outcome != all.end(), "a simulated data set has an outcome");
  Columns columns;
  std::vector<std::string> left_out;
  for (const Column& column : all) {
    if (column.shape.size() <= 1 && column.shape == outcome->shape && column.table == outcome->table) {
      columns.push_back(&column);
    } else if (!column.is_simulated) {
      left_out.push_back(column.header);
    } else {
      fail_usage(
          format("the outcomes are not all columns of one table, so CSV cannot hold '{}'", column.header),
          "name a file that ends in .json");
    }
  }
  write_table(columns, sink);
  return left_out;
}

/// The elements from `next` on, nested as `shape` says.
std::string json_array(const Column& column, std::span<const std::size_t> shape, std::size_t& next) {
  if (shape.empty() && column.numbers.empty()) {
    const std::string& label = column.labels[next++];
    return text_or_null(label);
  }
  if (shape.empty()) {
    const double value = column.numbers[next++];
    return !std::isinf(value) ? number(value) : value > 0 ? "\"Inf\"" : "\"-Inf\"";
  }
  std::string text = "[";
  for (std::size_t i = 0; i < shape[0]; ++i)
    text.append(i == 0 ? "" : ", ").append(json_array(column, shape.subspan(1), next));
  return text + "]";
}

void write_as_json(const std::vector<Column>& columns, const Sink& sink) {
  std::set<std::string_view> headers;
  for (const Column& column : columns) {
    if (headers.insert(column.header).second) continue;
    fail_usage(format("two files have a column '{}', and JSON can hold only one", column.header),
               "name a CSV file, which replaces only the table of the outcomes");
  }
  for (const Column& column : columns) {
    std::size_t next = 0;
    sink(format("{}\n  {}: {}", &column == columns.data() ? "{" : ",", quote(column.header),
                json_array(column, column.shape, next)));
  }
  sink("\n}\n");
}

}  // namespace

std::vector<std::string> write_data(const SimulatedData& simulated, DataFormat format, const Sink& sink) {
  if (format == DataFormat::csv) return write_as_csv(simulated.columns, sink);
  write_as_json(simulated.columns, sink);
  return {};
}

std::string to_table(const SimulatedData& simulated, const TableOptions& options) {
  using Value = SimulatedData::Value;
  output::Grid grid({{"", output::Grid::Align::left}, {"true value"}});
  output::add_shortened(
      grid, output::those(simulated.truth, [](const Value&) { return true; }), options,
      [&](const Value* truth) { grid.add_row({truth->name, output::plain(truth->value, 6)}); });
  std::vector<std::string> outcomes;
  for (const Column& column : simulated.columns) {
    if (column.is_simulated)
      outcomes.push_back(format("{} of {}", count_of(size_of(column.shape), "value"), column.header));
  }
  return output::sections(
      {output::paragraph(format("{}, seed {}", join(outcomes), simulated.seed), "Simulated: "),
       grid.text(options.colour), output::remarks(true, {}, simulated.notes, options)});
}

std::string to_json(const SimulatedData& simulated) {
  const auto value_json = [](const SimulatedData::Value& truth) {
    return Object().add("name", quote(truth.name)).add("value", number(truth.value)).close();
  };
  return result()
      .add("seed", std::to_string(simulated.seed))
      .add("notes", array(simulated.notes, long_array, quote))
      .add("quantities", array(simulated.truth, long_array, value_json))
      .close();
}

}  // namespace bmi
