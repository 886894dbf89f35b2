#include <algorithm>
#include <charconv>
#include <cmath>
#include <list>
#include <string>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "bmi/output.hpp"
#include "output/chunks.hpp"
#include "output/groups.hpp"
#include "output/text/figures.hpp"

namespace bmi {
namespace {

constexpr std::size_t index_columns = 3;
constexpr std::size_t fewest_rows = 8;              // One cache line of each column.
constexpr std::size_t cells_per_batch = 1U << 20U;  // Of the groups that are in memory together.

bool is_number(std::string_view text) {
  double value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
}

std::string text_cell(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !is_number(text);
  if (!is_formula && text.find_first_of("\",;\t\r\n #'") == std::string_view::npos) return std::string(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

/// Cells that begin a line, each with its comma.
std::string leading_cells(std::span<const std::string> labels) {
  std::string cells;
  for (const std::string& label : labels)
    cells += (label.empty() ? "NA" : label == "NA" ? "\"NA\"" : text_cell(label)) + ',';
  return cells;
}

/// What is not finite is spelt as both R and pandas read it.
char* write_cell(char* out, double value) {
  if (std::isfinite(value)) return output::write_exact(out, value);
  const std::string_view word = std::isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf";
  return std::ranges::copy(word, out).out;
}

/// The rows of one fit.
struct Part {
  std::string leading;
  const Draws* draws;
};

/// For each column of the file, a fit's values, or null if it has none.
using Sources = std::vector<const double*>;

char* write_row(char* out, const Part& part, const Sources& sources, std::size_t row) {
  out = std::ranges::copy(part.leading, out).out;
  for (const std::size_t index : {row / part.draws->per_chain, row % part.draws->per_chain, row}) {
    out = output::write_exact(out, static_cast<double>(index + 1));
    *out++ = ',';
  }
  constexpr std::size_t ahead = 8;  // In a wide table each column's first row misses the cache.
  for (std::size_t column = 0; column < sources.size(); ++column) {
    if (column + ahead < sources.size() && sources[column + ahead])
      __builtin_prefetch(sources[column + ahead] + row);
    const double* values = sources[column];
    out = values ? write_cell(out, values[row]) : std::copy_n("NA", 2, out);
    *out++ = ',';
  }
  out[-1] = '\n';
  return out;
}

std::string header_line(std::string leading, std::span<const std::string_view> names) {
  leading += ".chain,.iteration,.draw";
  for (const std::string_view name : names) leading += ',' + text_cell(name);
  return leading + '\n';
}

void write_parts(std::span<const Part> parts, std::size_t width,
                 const std::function<Sources(const Draws&)>& sources_of, const Sink& sink, int threads) {
  const std::size_t cells_per_row = index_columns + width;
  const std::size_t rows_per_chunk = std::max(fewest_rows, output::cells_per_chunk / cells_per_row);
  std::vector<std::size_t> first_chunks{0};
  for (const Part& part : parts) {
    const std::size_t rows = part.draws->chains * part.draws->per_chain;
    for (const Draws::Column& column : part.draws->columns)
      ensure(column.values.size() == rows, "every column has a value for every draw");
    first_chunks.push_back(first_chunks.back() + (rows + rows_per_chunk - 1) / rows_per_chunk);
  }

  const auto make_chunk = [&](std::size_t number) {
    const auto which =
        static_cast<std::size_t>(std::ranges::upper_bound(first_chunks, number) - first_chunks.begin() - 1);
    const Part& part = parts[which];
    const Sources sources = sources_of(*part.draws);
    const std::size_t first = (number - first_chunks[which]) * rows_per_chunk;
    const std::size_t last = std::min(first + rows_per_chunk, part.draws->chains * part.draws->per_chain);
    output::Chunk chunk((last - first) * (part.leading.size() + cells_per_row * (output::longest_exact + 1)));
    for (std::size_t row = first; row < last; ++row) chunk.end = write_row(chunk.end, part, sources, row);
    return chunk;
  };
  output::write_chunks(first_chunks.back(), make_chunk, sink, threads);
}

/// The columns of all the groups, each once, with the sampler's last.
class ColumnUnion {
 public:
  ColumnUnion(std::size_t groups, const DrawsOfGroup& draws_of) {
    for (std::size_t group = 0; group < groups; ++group) {
      for (const Draws::Column& column : draws_of(group).columns) {
        if (const auto [entry, is_new] = places_.try_emplace(column.name); is_new)
          names_.push_back(entry->first);
      }
    }
    std::ranges::stable_partition(names_, [](std::string_view name) { return !name.ends_with("__"); });
    for (std::size_t place = 0; place < names_.size(); ++place) places_[std::string(names_[place])] = place;
  }

  std::span<const std::string_view> names() const { return names_; }

  /// The headers of other columns, with a dot before any that a quantity has.
  std::vector<std::string> kept_apart(std::vector<std::string> headers) const {
    for (std::string& header : headers) {
      if (places_.contains(header)) header.insert(header.begin(), '.');
    }
    return headers;
  }

  Sources sources_of(const Draws& draws) const {
    Sources sources(names_.size());
    for (const Draws::Column& column : draws.columns) sources[places_.at(column.name)] = column.values.data();
    return sources;
  }

 private:
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<std::string_view> names_;
};

}  // namespace

void write_csv(const Draws& draws, const Sink& sink, int threads) {
  std::vector<std::string_view> names;
  Sources sources;
  for (const Draws::Column& column : draws.columns) {
    names.push_back(column.name);
    sources.push_back(column.values.data());
  }
  const Part whole{{}, &draws};
  sink(header_line({}, names));
  write_parts({&whole, 1}, names.size(), [&](const Draws&) { return sources; }, sink, threads);
}

void write_csv(const GroupLabels& groups, std::span<const FitOrError> results, const Sink& sink,
               int threads) {
  output::require_one_each(groups, results.size());
  const auto draws_of = [&](std::size_t group) {
    const Fit* fit = std::get_if<Fit>(&results[group]);
    return fit ? fit->draws : Draws();
  };
  write_csv(groups, draws_of, sink, threads);
}

void write_csv(const GroupLabels& groups, const DrawsOfGroup& draws_of, const Sink& sink, int threads) {
  const std::size_t count = groups.labels.size();
  output::require_one_each(groups, count);
  const ColumnUnion columns(count, draws_of);
  const auto sources_of = [&](const Draws& draws) { return columns.sources_of(draws); };
  sink(header_line(leading_cells(columns.kept_apart(groups.columns)), columns.names()));
  for (std::size_t group = 0; group < count;) {
    std::list<Draws> batch;
    std::vector<Part> parts;
    for (std::size_t cells = 0; group < count && cells < cells_per_batch; ++group) {
      const Draws& draws = batch.emplace_back(draws_of(group));
      parts.push_back({leading_cells(groups.labels[group]), &draws});
      cells += draws.chains * draws.per_chain * draws.columns.size();
    }
    write_parts(parts, columns.names().size(), sources_of, sink, threads);
  }
}

}  // namespace bmi
