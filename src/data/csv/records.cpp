#include "data/csv/records.hpp"

#include <algorithm>

#include "data/csv/delimiters.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

constexpr std::size_t none = std::string_view::npos;

}  // namespace

Field Field::of(std::string_view written) {
  const std::string_view text = trimmed(written);
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return {text};
  return {trimmed(text.substr(1, text.size() - 2)), true};
}

std::string_view Field::unescaped(std::string& scratch) const {
  if (!is_quoted || text.find('"') == none) return text;
  scratch.clear();
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) scratch += text[i];
  return scratch;
}

std::string_view DelimitedText::line(Offset at) const { return text_.substr(at, text_.find('\n', at) - at); }

std::size_t DelimitedText::after_padding(std::size_t at) const {
  while (at < text_.size() && (text_[at] == ' ' || (text_[at] == '\t' && separator_ != '\t'))) ++at;
  return at;
}

bool DelimitedText::starts_with_hash(Offset at) const {
  const std::size_t first = after_padding(at);
  return first < text_.size() && text_[first] == '#';
}

/// The separator or line ending after the field that `quote` opens, or `none` if it is malformed.
std::size_t DelimitedText::end_of_quoted(std::size_t quote, std::size_t limit) const {
  const std::string_view text = text_.substr(0, limit);
  std::size_t close = text.find('"', quote + 1);
  while (close != none && close + 1 < limit && text[close + 1] == '"') close = text.find('"', close + 2);
  if (close == none) return none;
  const std::size_t end = after_padding(close + 1);
  return end == limit || text[end] == separator_ || text[end] == '\n' ? end : none;
}

void DelimitedText::read(Offset at, Record& record) const {
  record.starts.assign(1, at);
  record.stray_quote.reset();
  const std::string_view first_line = line(at);
  std::size_t line_end = at + first_line.size();
  if (first_line.find('"') == none) {
    append_field_starts(text_, separator_, at, line_end, record.starts);
    record.starts.push_back(line_end + 1);
    return;
  }

  const std::size_t limit = starts_with_hash(at) ? line_end : text_.size();
  for (std::size_t start = at; start <= line_end;) {
    const std::size_t first = after_padding(start);
    std::size_t end = 0;
    if (first == line_end || text_[first] != '"') {
      end = std::min(text_.substr(0, line_end).find(separator_, first), line_end);
    } else if (end = end_of_quoted(first, limit); end == none) {
      record.stray_quote = first;
      end = line_end;
    } else if (end > line_end) {
      line_end = end + line(end).size();
    }
    start = end + 1;
    record.starts.push_back(start);
  }
}

Field DelimitedText::field(const Record& record, std::size_t column) const {
  const Offset start = record.starts[column];
  return Field::of({text_.data() + start, record.starts[column + 1] - 1 - start});
}

std::size_t DelimitedText::filled(const Record& record, std::size_t enough) const {
  std::size_t count = 0;
  for (std::size_t column = 0; column < record.width() && count < enough; ++column) {
    if (!field(record, column).text.empty()) ++count;
  }
  return count;
}

std::size_t DelimitedText::extent(const Record& record) const {
  std::size_t count = record.width();
  while (count > 0 && field(record, count - 1).text.empty()) --count;
  return count;
}

}  // namespace bmi::data
