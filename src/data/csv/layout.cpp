#include "data/csv/layout.hpp"

#include <algorithm>
#include <map>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

/// In order of preference: commas are the likeliest to turn up inside a cell.
constexpr std::string_view separators = "\t;,";

/// One of the first records that is neither blank nor a comment.
struct Row {
  Record record;
  bool follows_blank = false;
};

struct Sample {
  DelimitedText text;
  std::vector<Row> rows;
  std::optional<Record> comment_above;  ///< The last `#` line before the first row.
};

Sample take_sample(DelimitedText text, Offset start) {
  constexpr std::size_t most_rows = 200;
  constexpr std::size_t most_fields = 100'000;
  constexpr std::size_t fewest_rows = 20;
  Sample sample{text};
  Row row;
  std::size_t fields = 0;
  for (Offset at = start; at < text.text().size(); at = row.record.next()) {
    text.read(at, row.record);
    if (text.starts_with_hash(at)) {
      if (sample.rows.empty()) sample.comment_above = row.record;
    } else if (text.filled(row.record, 1) == 0) {
      row.follows_blank = true;
    } else {
      sample.rows.push_back(row);
      row.follows_blank = false;
      fields += row.record.width();
      if (sample.rows.size() >= (fields > most_fields ? fewest_rows : most_rows)) break;
    }
  }
  return sample;
}

/// The longest run of rows that split into the same number of fields, two or more.
std::size_t consistency(const Sample& sample) {
  std::size_t longest = 0;
  std::size_t run = 0;
  std::size_t previous = 0;
  for (const Row& row : sample.rows) {
    const std::size_t width = row.record.width();
    run = width < 2 ? 0 : width == previous ? run + 1 : 1;
    previous = width;
    longest = std::max(longest, run);
  }
  return longest;
}

std::size_t usual_width(const Sample& sample) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : sample.rows) ++counts[row.record.width()];
  return std::max_element(counts.rbegin(), counts.rend(), [](auto a, auto b) { return a.second < b.second; })
      ->first;
}

/// Excel's way to name the separator: a first line such as `sep=;`.
std::optional<char> stated_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line[4];
}

Sample split_best(std::string_view text) {
  const std::string_view first_line = text.substr(0, text.find('\n'));
  if (const std::optional<char> stated = stated_separator(first_line)) {
    return take_sample({text, *stated}, first_line.size() + 1);
  }
  std::vector<Sample> samples;
  for (const char separator : separators) samples.push_back(take_sample({text, separator}, 0));
  const auto best = std::ranges::max_element(samples, {}, consistency);
  return std::move(consistency(*best) > 0 ? *best : samples.back());
}

bool is_number(const Field& field) { return !field.is_quoted && looks_numeric(field.text); }

std::size_t count_numbers(const DelimitedText& text, const Record& record) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < record.width(); ++column)
    count += is_number(text.field(record, column));
  return count;
}

bool is_all_words(const DelimitedText& text, const Record& record, const MissingWords& missing) {
  for (std::size_t column = 0; column < record.width(); ++column) {
    const auto [word, is_quoted] = text.field(record, column);
    if (word.empty()) continue;
    if (looks_numeric(word) || missing.classify(word, is_quoted).kind == Cell::Kind::missing) return false;
  }
  return true;
}

/// How many columns a record would name. R and pandas leave the header of their row names empty.
std::size_t count_names(const DelimitedText& text, const Record& record) {
  return text.filled(record) + (text.field(record, 0).text.empty() ? 1 : 0);
}

/// Titles and notes fill fewer fields than the table does, so the header is normally the first full row.
const Record& find_header(const Sample& sample, const MissingWords& missing) {
  const DelimitedText& text = sample.text;
  const std::size_t width = usual_width(sample);
  std::size_t most = 0;
  for (const Row& row : sample.rows) {
    if (row.record.width() == width) most = std::max(most, count_names(text, row.record));
  }
  const auto is_full = [&](const Row& row) {
    return count_names(text, row.record) >= most && text.extent(row.record) <= width;
  };
  const auto is_words = [&](const Row& row) { return is_all_words(text, row.record, missing); };

  const auto end = sample.rows.end();
  auto full = std::ranges::find_if(sample.rows, is_full);
  // Full rows of words, then a blank line, then one more over the numbers: a title as wide as the table.
  const auto numbers = std::find_if_not(full, end, is_words);
  if (numbers != end && numbers - full > 1 && numbers[-1].follows_blank && is_full(numbers[-1]))
    full = numbers - 1;
  if (is_words(*full)) return full->record;

  // Either the header leaves a column unnamed and this is data, or some headers are numbers, such as years.
  const Record* best = nullptr;
  for (auto row = sample.rows.begin(); row != full; ++row) {
    if (is_words(*row) && (!best || count_names(text, row->record) >= count_names(text, *best)))
      best = &row->record;
  }
  const bool is_title = best && count_names(text, *best) == 1 && !is_number(text.field(full->record, 0));
  return best && !is_title ? *best : full->record;
}

/// A header written as `#id,y`, or as NumPy writes it: `# x,y` over numbers alone.
std::optional<Record> commented_header(const Sample& sample) {
  if (!sample.comment_above) return std::nullopt;
  const DelimitedText& text = sample.text;
  const Record& first = sample.rows.front().record;
  Record header = *sample.comment_above;
  const std::size_t numbers = count_numbers(text, first);
  if (numbers == 0 || header.width() != first.width() || header.stray_quote) return std::nullopt;
  const std::string_view name = text.field(header, 0).text;
  if (name.starts_with("# ") && numbers < text.filled(first)) return std::nullopt;
  if (name.size() > 1) header.starts[0] = name.data() + 1 - text.text().data();
  return header;
}

/// The header's own width, unless the rows agree on another that differs only by empty fields at the end.
std::size_t row_width(const Sample& sample, const Record& header) {
  const std::size_t usual = usual_width(sample);
  const auto first =
      std::ranges::find_if(sample.rows, [&](const Row& row) { return row.record.begin() > header.begin(); });
  const bool agree = first != sample.rows.end() && first->record.width() == usual &&
                     usual >= sample.text.extent(header) &&
                     sample.text.extent(first->record) <= header.width();
  return agree ? usual : header.width();
}

}  // namespace

Layout find_layout(const Source& source, const MissingWords& missing) {
  const Sample sample = split_best(source.text);
  if (sample.rows.empty()) {
    fail(Location{.file = source.name}, "this file holds no data",
         "a table has a line of headers, then its rows");
  }
  const DelimitedText& text = sample.text;
  if (const Offset top = sample.rows.front().record.begin(); text.line(top).starts_with("```")) {
    fail(Span{&source, top, top + 3}, "the table is inside a code fence", "remove the lines of backticks");
  }
  const Record& found = find_header(sample, missing);
  const bool is_first = &found == &sample.rows.front().record;
  const Record header = (is_first ? commented_header(sample) : std::nullopt).value_or(found);
  if (count_numbers(text, header) == text.filled(header)) {
    fail(Span{&source, header.begin(), header.next() - 1}, "the table starts with numbers, not with a header",
         "add a first line that names the columns; if these are the names, put them in double quotes");
  }
  return {text, header, row_width(sample, header)};
}

}  // namespace bmi::data
