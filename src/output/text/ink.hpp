#pragma once

#include <string>
#include <string_view>

namespace bmi::output {

/// What a piece of text is to a reader. On a terminal each has a colour from the user's own palette.
enum class Ink { plain, heading, faint, picture, caution, alarm, advice };

/// `text`, which is within one line, in that ink; or just as it is, unless `colour`.
inline std::string inked(std::string_view text, Ink ink, bool colour) {
  std::string_view code;
  switch (ink) {
    case Ink::plain: break;
    case Ink::heading: code = "1"; break;
    case Ink::faint: code = "2"; break;
    case Ink::picture: code = "36"; break;
    case Ink::caution: code = "1;33"; break;
    case Ink::alarm: code = "1;31"; break;
    case Ink::advice: code = "1;32"; break;
  }
  if (!colour || code.empty() || text.empty()) return std::string(text);
  return std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m");
}

}  // namespace bmi::output
