#include "data/csv/table.hpp"

#include <algorithm>
#include <map>

#include "base/diagnostic.hpp"
#include "base/line_index.hpp"
#include "base/parallel.hpp"
#include "base/spelling.hpp"
#include "data/csv/delimiters.hpp"
#include "data/csv/layout.hpp"
#include "data/csv/summary_row.hpp"
#include "data/csv/table_cells.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

class Table {
 public:
  Table(std::shared_ptr<const Source> source, MissingWords missing, int threads)
      : source_(std::move(source)),
        missing_(std::move(missing)),
        layout_(find_layout(*source_, missing_)),
        rows_(layout_.text, layout_.width),
        cells_(rows_, missing_, threads) {
    refuse_stray_quote(layout_.header);
    index_rows(threads);
    refuse_totals();
  }

  const Source& source() const { return *source_; }
  const Layout& layout() const { return layout_; }
  std::size_t rows() const { return rows_.size(); }
  std::size_t columns() const { return std::min(layout_.width, layout_.header.width()); }
  Field field(std::size_t row, std::size_t column) const {
    return layout_.text.field(rows_.record(row), column);
  }
  TableCells& cells() const { return cells_; }

  Span span(const Field& field) const {
    const auto begin = static_cast<std::size_t>(field.text.data() - source_->text.data());
    return {source_.get(), begin, begin + field.text.size()};
  }

  Location locate(std::size_t row, std::size_t column) const {
    return lines_.locate(span(field(row, column)));
  }

  std::optional<Location> gap() const {
    if (!gap_) return std::nullopt;
    return lines_.locate({source_.get(), *gap_, *gap_});
  }

 private:
  Span span(const Record& record) const { return {source_.get(), record.begin(), record.next() - 1}; }

  /// Neighbouring lines that are plainly sound rows.
  struct Run {
    std::vector<Offset> starts;
    Offset next = 0;
  };

  /// It has no row that starts at `end` or beyond.
  Run run_from(std::size_t at, std::size_t end) const {
    Run run;
    if (layout_.width > columns()) return run;
    run.next = static_cast<Offset>(
        append_plain_rows(source_->text, layout_.text.separator(), layout_.width, at, end, run.starts));
    return run;
  }

  /// The plain rows with which each stretch of the text opens. A stretch may open inside quotes, so its run
  /// counts only if the rows before it end where it starts.
  std::vector<Run> find_runs(int threads) const {
    constexpr std::size_t stretch = 1U << 19U;
    const std::string_view text = source_->text;
    const std::size_t first = std::min<std::size_t>(layout_.header.next(), text.size());
    std::vector<Run> runs((text.size() - first + stretch - 1) / stretch);
    parallel_for(runs.size(), runs.size() > 1 ? threads : 1, [&](std::size_t k) {
      const std::size_t end = std::min(first + (k + 1) * stretch, text.size());
      const std::size_t feed = text.substr(0, end).find('\n', first + k * stretch - 1);
      if (feed != std::string_view::npos) runs[k] = run_from(feed + 1, end);
    });
    std::erase_if(runs, [](const Run& run) { return run.starts.empty(); });
    return runs;
  }

  void index_rows(int threads) {
    const DelimitedText& text = layout_.text;
    const std::vector<Run> runs = find_runs(threads);
    std::size_t plain_rows = 0;
    for (const Run& run : runs) plain_rows += run.starts.size();
    rows_.reserve(plain_rows);

    std::optional<Offset> blank;
    Record record;
    auto run = runs.begin();
    for (Offset at = layout_.header.next(); at < source_->text.size();) {
      while (run != runs.end() && run->starts.front() < at) ++run;
      const std::size_t next_run = run == runs.end() ? source_->text.size() : run->starts.front();
      const Run between = run_from(at, next_run);
      if (const Run& plain = at == next_run ? *run : between; !plain.starts.empty()) {
        gap_ = blank;
        rows_.add(plain.starts, plain.next);
        at = plain.next;
        continue;
      }
      text.read(at, record);
      at = record.next();
      if (text.starts_with_hash(record.begin()) && is_comment(record)) continue;
      if (text.filled(record, 1) == 0) {
        if (!blank && rows() > 0) blank = record.begin();
        continue;
      }
      check(record);
      gap_ = blank;
      rows_.add(record.begin(), record.next());
    }
    if (rows() == 0) {
      fail(span(layout_.header), "the table has a header but no rows",
           "put one row of values on each line below it");
    }
  }

  /// Throws if a line that starts with `#` could as well be a row whose first cell does.
  bool is_comment(const Record& record) const {
    const DelimitedText& text = layout_.text;
    const std::string_view first = text.field(record, 0).text;
    if (missing_.classify(first, false).kind == Cell::Kind::missing) return false;
    const std::string_view after_hashes = first.substr(std::min(first.find_first_not_of('#'), first.size()));
    if (after_hashes.empty() || after_hashes.starts_with(' ') || record.width() != layout_.width) return true;
    if (columns() == 1 ? first.find(' ') != std::string_view::npos : text.filled(record, 2) < 2) return true;
    fail(span(text.field(record, 0)),
         format("the line that starts with {} could be a row or a comment", in_quotes(first)),
         "for a row, put that cell in double quotes; for a comment, put a space after the '#'");
  }

  void refuse_totals() const {
    const auto cell = [&](std::size_t row, std::size_t column) { return field(row, column); };
    const std::optional<Field> label = find_summary_row(rows(), columns(), cell);
    if (!label) return;
    if (label->text.empty()) {
      fail(span(*label), "the last row has no label, and holds the sums of the others",
           "remove it or start it with '# '; if it is an observation, write NA in that cell");
    }
    fail(span(*label), format("the last row, {}, seems to sum up the others", in_quotes(label->text)),
         "remove it or start it with '# '; if it is an observation, put that cell in double quotes");
  }

  void refuse_stray_quote(const Record& record) const {
    if (!record.stray_quote) return;
    fail(Span{source_.get(), *record.stray_quote, *record.stray_quote + 1},
         "this quote is not closed at the end of its cell",
         "close it; a quote that is part of the text is written twice, inside quotes");
  }

  void check(const Record& record) const {
    refuse_stray_quote(record);
    const bool overflows = layout_.width > columns() && layout_.text.extent(record) > columns();
    if (record.width() == layout_.width && !overflows) return;

    const bool is_long = overflows || record.width() > layout_.width;
    const bool against_header = overflows || layout_.width == layout_.header.width();
    const std::size_t expected = against_header ? layout_.header.width() : layout_.width;
    std::string hint = "give every column a cell, with NA where it is missing; start a note with '# '";
    if (is_long) {
      hint = layout_.text.separator() == ','
                 ? "name every column, quote text that holds a comma, and write numbers with a decimal point "
                   "and no thousands separators"
                 : "name every column, and quote text that holds the separator";
    }
    if (is_long && against_header && record.width() == expected + 1 &&
        layout_.text.field(record, 0).text == "1")
      hint += "; if R wrote row names, add a header for them or write with row.names = FALSE";
    Span where = span(record);
    where.begin = is_long ? record.starts[expected] : where.end;
    fail(where,
         format("this row has {}, but {} {}", count_of(record.width(), "cell"),
                against_header ? "the header has" : "the rows above have", expected),
         std::move(hint), {{span(layout_.header).locate(), "this is the header"}});
  }

  std::shared_ptr<const Source> source_;
  MissingWords missing_;
  Layout layout_;
  Rows rows_;
  std::optional<Offset> gap_;
  mutable TableCells cells_;
  LineIndex lines_;
};

class TableColumn final : public CellColumn {
 public:
  TableColumn(std::string header, std::shared_ptr<const Table> table, std::size_t column)
      : CellColumn(std::move(header), {table->rows()}), table_(std::move(table)), column_(column) {}

  const std::string& origin() const override { return table_->source().name; }
  const void* table() const override { return table_.get(); }
  std::optional<Location> gap() const override { return table_->gap(); }
  Location locate(std::size_t row) const override { return table_->locate(row, column_); }

  Labels labels() const override { return cells().labels(column_); }

  TableCells& cells() const { return table_->cells(); }
  std::size_t place() const { return column_; }

 private:
  Cell cell(std::size_t row, std::string& scratch) const override {
    return cells().cell(table_->field(row, column_), scratch);
  }
  const Numbers& as_numbers() const override { return cells().numbers(column_); }

  std::shared_ptr<const Table> table_;
  std::size_t column_;
};

/// The places of those of `columns` that are in CSV or TSV files, by table.
std::map<TableCells*, std::vector<std::size_t>> places_by_table(std::span<const ColumnPtr> columns) {
  std::map<TableCells*, std::vector<std::size_t>> places;
  for (const ColumnPtr& column : columns) {
    if (const auto* own = dynamic_cast<const TableColumn*>(column.get()))
      places[&own->cells()].push_back(own->place());
  }
  return places;
}

}  // namespace

std::vector<Entry> read_table(std::shared_ptr<const Source> source, MissingWords missing, int threads) {
  const auto table = std::make_shared<const Table>(std::move(source), std::move(missing), threads);
  std::vector<Entry> entries;
  std::string scratch;
  for (std::size_t column = 0; column < table->columns(); ++column) {
    const Field field = table->layout().text.field(table->layout().header, column);
    const std::string header(field.unescaped(scratch));
    entries.push_back(
        {header, table->span(field), std::make_shared<const TableColumn>(header, table, column)});
  }
  return entries;
}

void convert_together(std::span<const ColumnPtr> columns) {
  for (auto& [cells, places] : places_by_table(columns)) cells->prepare(std::move(places));
}

Values side_by_side(std::span<const ColumnPtr> columns) {
  for (const auto& [cells, places] : places_by_table(columns)) {
    if (places.size() < columns.size()) break;
    if (Values matrix = cells->side_by_side(places)) return matrix;
  }
  convert_together(columns);
  std::vector<Values> parts;
  for (const ColumnPtr& column : columns) {
    if (!parts.emplace_back(column->numbers())) throw Error(Error::Kind::input, column->why_not_numbers());
  }
  std::vector<double> matrix;
  matrix.reserve(parts.size() * parts.front()->size());
  for (std::size_t row = 0; row < parts.front()->size(); ++row) {
    for (const Values& part : parts) matrix.push_back((*part)[row]);
  }
  return share(std::move(matrix));
}

}  // namespace bmi::data
