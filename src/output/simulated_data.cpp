#include <algorithm>
#include <cmath>
#include <set>

#include "base/diagnostic.hpp"
#include "base/shape.hpp"
#include "bmi/simulate.hpp"
#include "output/chunks.hpp"
#include "output/json_writer.hpp"
#include "output/text/figures.hpp"
#include "output/text/layout.hpp"

namespace bmi {
namespace {

using namespace output::json;
using Column = SimulatedData::Column;
using Columns = std::vector<const Column*>;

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

char* write_cell(char* out, const Column& column, std::size_t row) {
  const auto write = [out](std::string_view text) { return std::ranges::copy(text, out).out; };
  if (column.numbers.empty()) return write(column.labels[row].empty() ? "NA" : csv_text(column.labels[row]));
  const double value = column.numbers[row];
  if (std::isfinite(value)) return output::write_exact(out, value);
  return write(std::isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf");
}

output::Chunk chunk_of(const Columns& columns, std::size_t first, std::size_t last) {
  std::size_t room = (last - first) * columns.size() * (output::longest_exact + 1);
  for (const Column* column : columns) {
    for (std::size_t row = first; column->numbers.empty() && row < last; ++row)
      room += 2 * column->labels[row].size();  // Each byte might be a quote.
  }
  output::Chunk chunk(room);
  for (std::size_t row = first; row < last; ++row) {
    for (const Column* column : columns) {
      chunk.end = write_cell(chunk.end, *column, row);
      *chunk.end++ = ',';
    }
    chunk.end[-1] = '\n';
  }
  return chunk;
}

void write_table(const Columns& columns, const Sink& sink, int threads) {
  std::vector<std::string> headers;
  for (const Column* column : columns) headers.push_back(csv_header(column->header));
  sink(join(headers, ",") + '\n');
  const std::size_t rows = size_of(columns.front()->shape);
  const std::size_t height = output::cells_per_chunk / columns.size() + 1;
  const auto make_chunk = [&](std::size_t number) {
    return chunk_of(columns, number * height, std::min((number + 1) * height, rows));
  };
  output::write_chunks((rows + height - 1) / height, make_chunk, sink, threads);
}

std::vector<std::string> write_as_csv(const std::vector<Column>& all, const Sink& sink, int threads) {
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
  write_table(columns, sink, threads);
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

std::vector<std::string> write_data(const SimulatedData& simulated, DataFormat format, const Sink& sink,
                                    int threads) {
  if (format == DataFormat::csv) return write_as_csv(simulated.columns, sink, threads);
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
