#include "output/text/unicode.hpp"

#include <utf8proc.h>

#include <cstdint>

#include "base/format.hpp"

namespace bmi::output {

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (size < 0) {
    text.remove_prefix(1);
    return {U'\uFFFD', "\uFFFD"};
  }
  const Character first{static_cast<char32_t>(code), text.substr(0, size)};
  text.remove_prefix(size);
  return first;
}

bool is_control(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return first <= code && code <= last; };
  const bool breaks_line = within(0x2028, 0x2029);
  // Unicode's Bidi_Control property. Other invisible characters, such as joiners, are part of spelling.
  const bool sets_direction =
      code == 0x061C || within(0x200E, 0x200F) || within(0x202A, 0x202E) || within(0x2066, 0x2069);
  return code < 0x20 || within(0x7F, 0x9F) || breaks_line || sets_direction;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (!is_control(code)) {
      shown += bytes;
    } else if (code == '\n') {
      shown += "\\n";
    } else if (code == '\t') {
      shown += "\\t";
    } else {
      shown += format("\\u{:04x}", static_cast<std::uint32_t>(code));
    }
  }
  return shown;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t code = take_character(text).code;
    // ASCII is the common case, and need not page in the Unicode tables.
    width += code < 0x80 ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
  }
  return width;
}

}  // namespace bmi::output
