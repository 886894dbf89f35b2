#pragma once

#include <string_view>
#include <vector>

#include "data/file.hpp"

// Searches of delimited text that take 64 bytes at a time, since the lengths of cells cannot be predicted.

namespace bmi::data {

/// Appends the place after each separator or line feed in [begin, end), whether or not it is in quotes.
void append_field_starts(std::string_view text, char separator, std::size_t begin, std::size_t end,
                         std::vector<Offset>& starts);

/// A line whose quotes, if it has any, are the first and last bytes of fields, with no separator between.
struct PlainLine {
  std::size_t width = 0;  ///< 0 if the line is not plain.
  std::size_t next = 0;
};

PlainLine measure_line(std::string_view text, char separator, std::size_t at);

}  // namespace bmi::data
