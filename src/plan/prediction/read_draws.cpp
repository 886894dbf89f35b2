#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "bmi/stored.hpp"
#include "data/catalogue.hpp"
#include "data/csv/table.hpp"

namespace bmi {
namespace {

/// Sets how many chains there are and how long, if the rows are whole chains, one after another.
void measure_chains(const data::Column& column, Draws& draws) {
  const Values numbers = column.numbers();
  if (!numbers) throw Error(Error::Kind::input, column.why_not_numbers());
  const SharedNumbers& chain = *numbers;
  std::vector<double> seen;
  for (auto first = chain.begin(); first != chain.end();) {
    const Location where = std::ranges::count(seen, *first) > 0 || std::isnan(*first)
                               ? column.locate(first - chain.begin())
                               : Location{};
    if (!where.file.empty())
      fail(where, "the draws are not in the order of their chains", "sort the rows by .draw");
    const auto last = std::find_if(first, chain.end(), [&](double x) { return x != *first; });
    const auto length = static_cast<std::size_t>(last - first);
    if (!seen.empty() && length != draws.per_chain) {
      fail(column.locate(last - chain.begin() - 1),
           format("chain {} has {}, and chain {} has {}: the file is cut short, or has lost rows", *first,
                  count_of(length, "draw"), seen[0], draws.per_chain),
           "copy it again, or fit again with --out");
    }
    seen.push_back(*first);
    draws.per_chain = length;
    first = last;
  }
  draws.chains = seen.size();
}

/// The row numbers that bmi, pandas and R write.
bool is_index(const std::string& header) {
  return header.empty() || header.starts_with('.') || header.starts_with("Unnamed: ");
}

/// An editor may drop the last line break. The line is whole if it ends as the one above does, with the
/// fingerprint.
bool is_torn(std::string_view text) {
  if (text.ends_with('\n') || text.ends_with('\r')) return false;
  const std::size_t comma = text.rfind(',');
  const std::size_t line = text.find_last_of("\r\n");
  if (line == std::string_view::npos || comma == std::string_view::npos || comma < line) return true;
  const std::string_view above = text.substr(0, text.find_last_not_of("\r\n", line) + 1);
  return !above.ends_with(text.substr(comma));
}

/// A column of text that someone has added, such as the model's name.
bool is_annotation(const data::Column& column) {
  return !column.header().ends_with("__") && column.why_not_numbers().where.line == column.locate(0).line;
}

}  // namespace

StoredDraws read_draws(std::string bytes, std::string name, int threads) {
  if (is_torn(bytes) && bytes.find(".chain") != std::string::npos) {
    fail(Location{.file = name, .line = static_cast<std::size_t>(std::ranges::count(bytes, '\n')) + 1},
         "this file of draws is cut short in the middle of a line", "copy it again, or fit again with --out");
  }
  Data table;
  table.read(std::move(bytes), name, {.threads = threads});
  const data::ColumnPtr chain = table.catalogue().find(".chain");
  if (!chain || !chain->table()) {
    fail(Location{.file = name}, "this is not a file of draws: it has no column '.chain'",
         "write one with bmi run --out");
  }
  const std::vector<data::ColumnPtr> columns = table.catalogue().columns();
  data::convert_together(columns);
  StoredDraws stored{std::move(name)};
  measure_chains(*chain, stored.draws);

  for (const data::ColumnPtr& column : columns) {
    if (is_index(column->header())) continue;
    const Values numbers = column->numbers();
    if (!numbers && is_annotation(*column)) continue;
    if (!numbers) throw Error(Error::Kind::input, column->why_not_numbers());
    stored.draws.columns.push_back({column->header(), numbers->copy()});
  }
  return stored;
}

}  // namespace bmi
