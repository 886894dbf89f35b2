#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bmi::output {

/// One character of UTF-8 text, or one byte that is not UTF-8, which reads as U+FFFD.
struct Character {
  char32_t code = 0;
  std::string_view bytes;  ///< Always valid UTF-8.
};

/// Removes the first character from `text`, which is not empty.
Character take_character(std::string_view& text);

/// Whether it could move a terminal's cursor, change its state, or reorder the text around it.
bool is_control(char32_t code);

/// `text` with each control character spelt as an escape: `\n`, `\u001b`.
std::string printable(std::string_view text);

/// The terminal columns that printable text takes: two for a wide character, none for a combining one.
std::size_t width_of(std::string_view text);

}  // namespace bmi::output
