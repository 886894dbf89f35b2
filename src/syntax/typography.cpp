#include "syntax/typography.hpp"

#include <algorithm>

namespace bmi::syntax {
namespace {

struct Mark {
  std::string_view typeset;
  std::string_view plain;
};

constexpr std::string_view en_dash = "–";

constexpr Mark marks[] = {{"−", "-"},  {en_dash, "-"}, {"‐", "-"},  {"‑", "-"},  {"×", "*"},  {"⋅", "*"},
                          {"∗", "*"},  {"÷", "/"},     {"∼", "~"},  {"˜", "~"},  {"～", "~"}, {"≤", "<="},
                          {"≥", ">="}, {"≠", "!="},    {"“", "\""}, {"”", "\""}, {"„", "\""}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

const Mark* mark_at(std::string_view text, std::size_t at) {
  if (static_cast<unsigned char>(text[at]) < 0x80) return nullptr;
  // "1–5" and "1–n" may be ranges.
  if (text.substr(at).starts_with(en_dash) && at > 0 && is_digit(text[at - 1])) return nullptr;
  const auto found =
      std::ranges::find_if(marks, [&](Mark m) { return text.substr(at).starts_with(m.typeset); });
  return found == std::end(marks) ? nullptr : found;
}

}  // namespace

std::string with_plain_marks(std::string_view text) {
  enum class Within { code, comment, plain_quotes, curly_quotes };
  Within within = Within::code;
  std::string plain;
  for (std::size_t i = 0; i < text.size();) {
    const bool is_quoted = within == Within::plain_quotes || within == Within::curly_quotes;
    const Mark* mark = mark_at(text, i);
    if (mark && within != Within::code && (within != Within::curly_quotes || mark->plain != "\""))
      mark = nullptr;
    const std::string_view piece = mark ? mark->plain : text.substr(i, is_quoted && text[i] == '\\' ? 2 : 1);
    plain += piece;
    i += mark ? mark->typeset.size() : piece.size();

    if (piece == "\n" || (is_quoted && piece == "\"")) {
      within = Within::code;
    } else if (within == Within::code && piece == "\"") {
      within = mark ? Within::curly_quotes : Within::plain_quotes;
    } else if (within == Within::code && piece == "#") {
      within = Within::comment;
    }
  }
  return plain;
}

}  // namespace bmi::syntax
