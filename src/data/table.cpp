#include "data/table.hpp"

#include <algorithm>
#include <mutex>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/cell_column.hpp"
#include "data/cell_index.hpp"
#include "data/decimal.hpp"
#include "data/layout.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

/// The decimal marks in some cells.
struct Marks {
  bool point = false;  ///< In a number such as 1.5, where it can be nothing else.
  bool comma = false;
  bool doubtful_point = false;  ///< In a number such as 1.234.
  bool doubtful_comma = false;

  void observe(std::string_view text) {
    const auto mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
    if (mark == text.end()) return;
    const bool is_point = *mark == '.';
    bool& seen =
        might_be_thousands(text) ? (is_point ? doubtful_point : doubtful_comma) : (is_point ? point : comma);
    seen = seen || read_number(text, *mark);
  }
};

class Table {
 public:
  Table(std::shared_ptr<const Source> source, MissingWords missing)
      : source_(std::move(source)),
        missing_(std::move(missing)),
        layout_(find_layout(*source_, missing_)),
        index_(std::min(layout_.width, layout_.header.width())) {
    refuse_stray_quote(layout_.header);
    index_rows();
    refuse_totals();
  }

  const Source& source() const { return *source_; }
  const Layout& layout() const { return layout_; }
  std::size_t rows() const { return index_.rows(); }
  std::size_t columns() const { return index_.columns(); }

  Cell cell(std::size_t row, std::size_t column, std::string& scratch) const {
    prefetch(row, column);
    const Field written = field(row, column);
    return missing_.classify(written.unescaped(scratch), written.is_quoted);
  }

  void append_plain_numbers(std::size_t column, std::vector<double>& values, std::size_t count,
                            char mark) const {
    if (missing_.includes_numbers()) return;
    for (std::size_t row = values.size(); row < count; ++row) {
      prefetch(row, column);
      const Offset start = index_.start(row, column);
      const std::string_view text(source_->text.data() + start, index_.start(row, column + 1) - 1 - start);
      double value = 0;
      if (!read_plain_number(text, mark, value)) return;
      values.push_back(value);
    }
  }

  Span span(const Field& field) const {
    const auto begin = static_cast<std::size_t>(field.text.data() - source_->text.data());
    return {source_.get(), begin, begin + field.text.size()};
  }

  Field field(std::size_t row, std::size_t column) const {
    return layout_.text.field(index_.start(row, column), index_.start(row, column + 1));
  }

  std::optional<Location> gap() const {
    if (!gap_) return std::nullopt;
    return Span{source_.get(), *gap_, *gap_}.locate();
  }

  /// The column's first plain case decides, and failing that the rest of the file. When nothing settles a
  /// number such as 1,234, the answer is the other mark, so that the number is refused.
  char decimal_mark(std::size_t column) const {
    const char separator = layout_.text.separator();
    if (separator == ',') return '.';
    Marks own;
    for (std::size_t row = 0; row < rows(); ++row) {
      own.observe(field(row, column).text);
      if (own.point || own.comma) return own.point ? '.' : ',';
    }
    if (own.doubtful_comma) return all_marks().comma && !all_marks().point ? ',' : '.';
    // Semicolons come from the countries where a point separates thousands.
    if (own.doubtful_point) return all_marks().comma || (separator == ';' && !all_marks().point) ? ',' : '.';
    return '.';
  }

 private:
  /// A column's cells lie far apart in the text, so they are asked for before they are needed.
  void prefetch(std::size_t row, std::size_t column) const {
    const std::size_t later = std::min(row + 24, rows() - 1);
    __builtin_prefetch(source_->text.data() + index_.start(later, column));
  }

  const Marks& all_marks() const {
    std::call_once(marks_once_, [this] {
      for (std::size_t column = 0; column < columns(); ++column) {
        for (std::size_t row = 0; row < rows(); ++row) marks_.observe(field(row, column).text);
      }
    });
    return marks_;
  }

  Span span(const Record& record) const { return {source_.get(), record.begin(), record.next() - 1}; }

  void index_rows() {
    const DelimitedText& text = layout_.text;

    constexpr std::size_t rows_to_estimate_from = 100;
    std::optional<Offset> blank;
    Record record;
    for (Offset at = layout_.header.next(); at < source_->text.size(); at = record.next()) {
      text.read(at, record);
      if (text.starts_with_hash(at) && is_comment(record)) continue;
      if (text.filled(record, 1) == 0) {
        if (!blank && rows() > 0) blank = at;
        continue;
      }
      check(record);
      gap_ = blank;
      index_.add_row(record.starts);
      if (rows() == rows_to_estimate_from)
        index_.reserve(rows() * (source_->text.size() * 5 / 4 / record.next()));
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

  /// A spreadsheet's last row of sums would pass for one more observation.
  void refuse_totals() const {
    std::size_t column = 0;
    while (column + 1 < columns() && field(rows() - 1, column).text.empty()) ++column;
    const Field label = field(rows() - 1, column);
    std::string word = lower_case(label.text);
    if (word.ends_with(':')) word.pop_back();
    if (label.is_quoted || (word != "total" && word != "totals" && word != "grand total" && word != "sum"))
      return;
    for (std::size_t row = 0; row + 1 < rows(); ++row) {
      if (field(row, column).text == label.text) return;
    }
    fail(span(label), format("the last row, {}, seems to sum the others", in_quotes(label.text)),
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
  CellIndex index_;
  std::optional<Offset> gap_;

  mutable std::once_flag marks_once_;
  mutable Marks marks_;
};

class TableColumn final : public CellColumn {
 public:
  TableColumn(std::string header, std::shared_ptr<const Table> table, std::size_t column)
      : CellColumn(std::move(header), {table->rows()}), table_(std::move(table)), column_(column) {}

  const std::string& origin() const override { return table_->source().name; }
  const void* table() const override { return table_.get(); }
  std::optional<Location> gap() const override { return table_->gap(); }
  Location locate(std::size_t row) const override {
    return table_->span(table_->field(row, column_)).locate();
  }

 private:
  Cell cell(std::size_t row, std::string& scratch) const override {
    return table_->cell(row, column_, scratch);
  }
  void append_plain_numbers(std::vector<double>& values, std::size_t count, char mark) const override {
    table_->append_plain_numbers(column_, values, count, mark);
  }
  char decimal_mark() const override { return table_->decimal_mark(column_); }

  std::shared_ptr<const Table> table_;
  std::size_t column_;
};

}  // namespace

std::vector<Entry> read_table(std::shared_ptr<const Source> source, MissingWords missing) {
  const auto table = std::make_shared<const Table>(std::move(source), std::move(missing));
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

}  // namespace bmi::data
