#include <algorithm>
#include <string>

#include "base/format.hpp"
#include "bmi/output.hpp"
#include "output/text/ink.hpp"
#include "output/text/unicode.hpp"

namespace bmi {
namespace {

using output::Ink;
using output::inked;
using output::printable;
using output::width_of;

constexpr std::size_t window = 100;  // The most characters shown of one line.
constexpr std::size_t context = 40;  // How many of them are on each side of the fault, at least.
constexpr std::string_view tab = "    ";
constexpr std::string_view ellipsis = "…";

/// Removes up to `count` characters from the front of `text`, and returns them.
std::string_view take(std::string_view& text, std::size_t count) {
  const std::string_view all = text;
  for (; count > 0 && !text.empty(); --count) output::take_character(text);
  return all.substr(0, all.size() - text.size());
}

bool fits(std::string_view line, std::size_t fault) {
  take(line, window);
  return line.empty() && fault <= window;
}

/// Tabs become spaces, so that the caret does not depend on the terminal's tab stops.
std::string shown(std::string_view source) {
  std::string text;
  for (const char byte : source) text += byte == '\t' ? tab : std::string_view(&byte, 1);
  return printable(text);
}

std::string excerpt(const Location& where, Ink ink, bool colour) {
  if (where.line == 0 || where.excerpt.empty()) return {};
  std::string_view rest = where.excerpt;
  const std::size_t offset = where.column > 0 ? where.column - 1 : 0;
  const bool is_near_start = offset + context <= window;
  const std::size_t skipped = is_near_start || fits(rest, offset) ? 0 : offset - context;
  take(rest, skipped);

  const std::size_t room = window - (offset - skipped);
  const std::size_t length = std::min(where.length, room);
  const std::string before = std::string(skipped > 0 ? ellipsis : "") + shown(take(rest, offset - skipped));
  const std::string fault = shown(take(rest, length));
  std::string after = shown(take(rest, room - length));
  if (!rest.empty()) after += ellipsis;

  const std::string number = format("{:4}", where.line);
  std::string text = format("{} | {}{}{}\n", number, before, fault, after);
  if (where.column > 0) {
    const std::string caret = '^' + std::string(std::max<std::size_t>(width_of(fault), 1) - 1, '~');
    text += format("{} | {}{}\n", std::string(number.size(), ' '), std::string(width_of(before), ' '),
                   inked(caret, ink, colour));
  }
  return text;
}

std::string place(const Location& where) {
  if (where.file.empty()) return {};
  std::string text = printable(where.file);
  if (where.line > 0) text += format(":{}", where.line);
  if (where.line > 0 && where.column > 0) text += format(":{}", where.column);
  return text + ": ";
}

std::string remark(const Location& where, std::string_view kind, std::string_view message, Ink ink,
                   bool colour) {
  return format("{}{} {}\n{}", inked(place(where), Ink::heading, colour), inked(kind, ink, colour),
                printable(message), excerpt(where, ink, colour));
}

}  // namespace

std::string note_text(const Note& note, bool colour) {
  return remark(note.where, "note:", note.message, Ink::picture, colour);
}

std::string to_text(const Diagnostic& diagnostic, bool colour) {
  std::string text = remark(diagnostic.where, "error:", diagnostic.message, Ink::alarm, colour);
  for (const Note& note : diagnostic.notes) text += note_text(note, colour);
  if (!diagnostic.hint.empty()) text += remark({}, "hint:", diagnostic.hint, Ink::advice, colour);
  return text;
}

}  // namespace bmi
