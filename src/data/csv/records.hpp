#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/file.hpp"

namespace bmi::data {

/// One line of delimited text, or several if a quoted field runs over them.
struct Record {
  /// Where each field starts, and then where a next one would. A field ends one byte before the next starts.
  std::vector<Offset> starts;
  /// An opening quote that nothing closes at the end of a field. The record then stops at its line's end.
  std::optional<Offset> stray_quote;

  std::size_t width() const { return starts.size() - 1; }
  Offset begin() const { return starts.front(); }
  Offset next() const { return starts.back(); }
};

/// A field less its quotes and the spaces around it. Quotes inside it are still doubled.
struct Field {
  std::string_view text;
  bool is_quoted = false;

  static Field of(std::string_view written);

  /// The text with its quotes undoubled, in `scratch` if it has any.
  std::string_view unescaped(std::string& scratch) const;
};

/// Text whose lines end in a line feed, split into fields as RFC 4180 has it.
class DelimitedText {
 public:
  DelimitedText(std::string_view text, char separator) : text_(text), separator_(separator) {}

  std::string_view text() const { return text_; }
  char separator() const { return separator_; }

  /// The line that starts at `at`, without its ending.
  std::string_view line(Offset at) const;

  /// Reads the record that starts at `at` into `record`, whose memory is reused. A line that starts with `#`
  /// ends at its line feed, whatever quotes it holds.
  void read(Offset at, Record& record) const;

  Field field(const Record& record, std::size_t column) const;

  bool starts_with_hash(Offset at) const;

  /// How many fields are not empty, counting no further than `enough`.
  std::size_t filled(const Record& record, std::size_t enough = -1) const;

  /// How many fields there are up to the last that is not empty.
  std::size_t extent(const Record& record) const;

 private:
  std::size_t after_padding(std::size_t at) const;
  std::size_t end_of_quoted(std::size_t quote, std::size_t limit) const;

  std::string_view text_;
  char separator_;
};

}  // namespace bmi::data
