#pragma once

#include <string_view>
#include <vector>

#include "data/file.hpp"

// Searches of delimited text that take 64 bytes at a time, since the lengths of cells cannot be predicted.

namespace bmi::data {

/// Appends the place after each separator or line feed in [begin, end), whether or not it is in quotes.
void append_field_starts(std::string_view text, char separator, std::size_t begin, std::size_t end,
                         std::vector<Offset>& starts);

/// Appends the start of each line from `begin` on, for as long as a glance shows it to be a sound row, as
/// nearly all are: it has `width` fields, its first is filled, and any quotes are the first and last bytes of
/// fields with no separator between. Gives the start of the first line that is not, or is not before `end`.
std::size_t append_plain_rows(std::string_view text, char separator, std::size_t width, std::size_t begin,
                              std::size_t end, std::vector<Offset>& starts);

}  // namespace bmi::data
