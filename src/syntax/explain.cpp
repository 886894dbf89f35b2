#include "syntax/explain.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/diagnostic.hpp"
#include "data/text.hpp"
#include "syntax/habits.hpp"
#include "syntax/words.hpp"

namespace bmi::syntax {
namespace {

using data::in_quotes;

constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";
constexpr std::size_t none = std::string_view::npos;

char closer_of(char opener) { return closers[openers.find(opener)]; }

/// The first bracket at or after `from` that is in neither a comment nor a string.
std::size_t next_bracket(std::string_view text, std::size_t from) {
  for (std::size_t i = from; i < text.size(); ++i) {
    if (openers.find(text[i]) != none || closers.find(text[i]) != none) return i;
    if (text[i] == '#') {
      i = std::min(text.find('\n', i), text.size());
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"' && text[i] != '\n'; ++i) i += text[i] == '\\' ? 1 : 0;
    }
  }
  return none;
}

/// The innermost bracket that is open at `at`.
std::optional<Span> enclosing_bracket(Span at) {
  const std::string_view text = at.source->text;
  std::vector<std::size_t> open;
  for (std::size_t i = next_bracket(text, 0); i < at.begin; i = next_bracket(text, i + 1)) {
    if (openers.find(text[i]) != none) {
      open.push_back(i);
    } else if (!open.empty()) {
      open.pop_back();
    }
  }
  if (open.empty()) return std::nullopt;
  return Span{at.source, open.back(), open.back() + 1};
}

bool is_ever_closed(Span bracket) {
  const std::string_view text = bracket.source->text;
  const char opener = text[bracket.begin];
  std::size_t depth = 0;
  for (std::size_t i = bracket.begin; i != none; i = next_bracket(text, i + 1)) {
    if (text[i] == opener) ++depth;
    if (text[i] == closer_of(opener) && --depth == 0) return true;
  }
  return false;
}

[[noreturn]] void fail_unclosed(Span bracket) {
  fail(bracket, format("this '{}' is never closed", bracket.text()),
       format("add the matching '{}'", closer_of(bracket.text()[0])));
}

Failure survey(Span at, Expected expected) {
  const std::string_view text = at.source->text;
  const std::string_view above = text.substr(0, at.begin);
  const std::string_view after = text.substr(at.begin, text.find('\n', at.begin) - at.begin);
  at.end = at.begin + leading_token(after).size();
  return {at, expected, after_blanks(above.substr(above.rfind('\n') + 1)), after};
}

/// The last line with any code on it before the failure's own, without its comment.
std::string_view previous_line(const Failure& failure) {
  std::string_view above = failure.token.source->text;
  above = above.substr(0, failure.span_of(failure.before).begin);
  while (!above.empty()) {
    const std::size_t start = above.rfind('\n') + 1;
    const std::string_view line = data::trimmed(above.substr(start, above.find('#', start) - start));
    if (!line.empty()) return line;
    above = above.substr(0, start == 0 ? 0 : start - 1);
  }
  return above;
}

void diagnose_reserved_word(const Failure& failure) {
  const std::string_view token = failure.token.text();
  const std::string_view line = failure.line();
  const std::string_view first = leading_word(line);
  const std::string_view rest = after_blanks(line.substr(first.size()));
  const bool is_given = rest.find_first_of("=~") == 0 || (rest.starts_with('[') && token == "~");
  if (is_reserved(first) && is_given) fail_reserved(failure.span_of(first));
  if (!is_reserved(token)) return;

  const bool wants_name = failure.expected == Expected::name || failure.expected == Expected::value;
  const bool starts_statement = failure.before.empty() && !leading_word(rest).empty();
  if (token == "if" && failure.expected == Expected::value && !starts_statement) {
    fail(failure.token, "'if' here must be the function", "write 'if(condition, a, b)'");
  }
  if (token == "not" && failure.expected == Expected::value) {
    fail(failure.token, "'not' binds too loosely to be used here", "put it in brackets: '(not a)'");
  }
  if (wants_name && !starts_statement) fail_reserved(failure.token);
}

/// A line that ends in an operator or a comma takes the next statement for its own continuation.
void diagnose_run_on(const Failure& failure) {
  const std::string_view line = previous_line(failure);
  if (line.empty() || std::string_view(",+-*/@^~=<>").find(line.back()) == none) return;
  const std::string_view token = failure.token.text();
  const bool is_new_statement = token == "~" || token == "=" || token == "}" || is_reserved(token);
  const bool is_end_of_file = token.empty() && failure.before.empty();
  if (!is_new_statement && !is_end_of_file) return;
  const Span mark = failure.span_of(line.substr(line.size() - 1));
  fail(mark, format("this line ends in '{}', so the statement is unfinished", mark.text()),
       format("add what should follow the '{}', or remove it", mark.text()));
}

std::string describe(const Failure& failure) {
  const std::string_view token = failure.token.text();
  if (token.empty()) return "the end of the line";
  const auto lead = static_cast<unsigned char>(token[0]);
  if ((lead >= ' ' && lead <= '~') || !leading_word(token).empty()) return in_quotes(token);
  // It may be invisible, or look like another.
  char32_t code = token.size() == 1 ? lead : lead & (0x7F >> token.size());
  for (const char byte : token.substr(1)) code = code << 6 | (byte & 0x3F);
  return format("the character U+{:04X}", static_cast<unsigned>(code));
}

std::string_view describe(Expected expected) {
  switch (expected) {
    case Expected::value: return "a value";
    case Expected::name: return "a name";
    case Expected::statement: return "a statement";
    case Expected::statement_end: return "the end of the statement";
    case Expected::relation: return "'~' or '='";
    case Expected::function_body: return "'=' and the function's value";
    case Expected::parameters: return "the function's arguments in brackets";
    case Expected::in: return "'in'";
    case Expected::block: return "'{'";
    case Expected::group_end: return "')'";
    case Expected::arguments_end: return "',' or ')'";
    case Expected::list_end: return "',' or ']'";
    case Expected::text_end: return "a closing quote";
    case Expected::escape: return "an escape";
  }
  return {};
}

std::string_view likely_fix(const Failure& failure) {
  using enum Expected;
  const std::string_view token = failure.token.text();
  const std::string_view first = leading_word(failure.before);
  const std::string_view start = failure.before.empty() ? token : leading_token(failure.before);
  const Expected expected = failure.expected;
  const bool is_operator = start == "and" || start == "or" || start.find_first_of("+-*/@^~=") == 0;
  const bool is_value = !leading_word(token).empty() || token.find_first_of("0123456789(\"") == 0;

  if (is_operator && (expected == statement || expected == relation)) {
    return "to continue a statement, put the operator at the end of the line before";
  }
  if (token == "else") return "'else' follows the '}' of an 'if'";
  if (token == "for") return "a loop is written 'for i in 1..n { ... }'";
  if (token == "if") return "choose between values with 'if(condition, a, b)'";
  if (token == "=" && (expected == block || expected == group_end || expected == list_end)) {
    return "compare with '=='";
  }
  if (token == "," && expected == group_end) return "a list goes in square brackets, as in '[1, 2]'";
  if (token == "," && first == "report") return "give each quantity a 'report' line of its own";
  if (token == "," && expected == statement_end) return "the decimal mark is a point, as in '0.5'";
  if (expected == in) return "a loop is written 'for i in 1..n'";
  if (expected == block) return "put the statements between '{' and '}'";
  if (expected == parameters || expected == function_body) return "write it as 'fn f(x, y) = x + y'";
  if (first == "data" && (expected == name ? token == "\"" : token.find_first_of("-(") == 0)) {
    return "a column whose header is not a name is read by 'data x = column(\"its header\")'";
  }
  if (first == "data" && expected == statement_end) {
    return token == "[" ? "sizes come from the data, so give the name alone" : "separate names with commas";
  }
  if (expected == relation) return "write 'name ~ distribution' or 'name = value'";
  if (is_value && expected == statement_end)
    return "multiply with '*', and start each statement on a new line";
  if (is_value && (expected == arguments_end || expected == list_end)) return "add a comma or an operator";
  return {};
}

}  // namespace

void explain(Span at, Expected expected) {
  const Failure failure = survey(at, expected);
  const std::string_view token = failure.token.text();
  if (expected == Expected::text_end) {
    fail(failure.token, "this quote is never closed", "end the text with a plain '\"' on the same line");
  }
  if (expected == Expected::escape) {
    fail(failure.token, "a backslash in text must be followed by '\"', '\\', 'n' or 't'",
         "write '\\\\' for a backslash itself");
  }

  const std::optional<Span> bracket = enclosing_bracket(at);
  const bool in_expression = bracket && bracket->text() != "{";
  const bool opened_above = bracket && bracket->begin < failure.span_of(failure.before).begin;
  const bool is_unclosed = bracket && !is_ever_closed(*bracket);
  if (in_expression && is_unclosed && opened_above) fail_unclosed(*bracket);
  diagnose_habit(failure);
  if (is_unclosed && (in_expression || at.begin == at.source->text.size())) fail_unclosed(*bracket);
  if (!in_expression) diagnose_run_on(failure);
  diagnose_reserved_word(failure);
  if (token.find_first_of(closers) == 0 && !in_expression && expected != Expected::value &&
      (!bracket || token != "}")) {
    fail(failure.token, format("this '{}' has nothing to close", token), "remove it, or add its partner");
  }

  std::vector<Note> notes;
  if (in_expression && opened_above) notes.push_back({bracket->locate(), "this bracket is still open"});
  fail(failure.token, format("expected {}, but found {}", describe(expected), describe(failure)),
       std::string(likely_fix(failure)), std::move(notes));
}

}  // namespace bmi::syntax
