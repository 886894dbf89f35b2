#include "data/json/json_reader.hpp"

#include <algorithm>
#include <tao/pegtl.hpp>
#include <tao/pegtl/contrib/json.hpp>
#include <tao/pegtl/contrib/unescape.hpp>

#include "base/diagnostic.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

namespace pegtl = tao::pegtl;
namespace json = pegtl::json;

using Input = pegtl::memory_input<pegtl::tracking_mode::lazy, pegtl::eol::lf, const char*>;

constexpr std::size_t max_depth = 100;
constexpr std::size_t not_yet_known = -1;

// clang-format off
template <typename Rule> struct Unescape : pegtl::nothing<Rule> {};
template <> struct Unescape<json::unescaped> : pegtl::unescape::append_all {};
template <> struct Unescape<json::unicode> : pegtl::unescape::unescape_j {};
template <> struct Unescape<json::escaped_char>
    : pegtl::unescape::unescape_c<json::escaped_char, '"', '\\', '/', '\b', '\f', '\n', '\r', '\t'> {};
// clang-format on

struct NonFinite : pegtl::sor<TAO_PEGTL_STRING("NaN"),
                              pegtl::seq<pegtl::opt<pegtl::one<'+', '-'>>, TAO_PEGTL_STRING("Inf"),
                                         pegtl::opt<TAO_PEGTL_STRING("inity")>>> {};
struct Word : pegtl::seq<pegtl::sor<json::number, json::true_, json::false_, json::null, NonFinite>,
                         pegtl::not_at<pegtl::identifier_other>> {};

/// How much of `text` the rule matches; 0 if it fails.
template <typename Rule>
std::size_t match_length(std::string_view text) {
  Input in(text.data(), text.size(), "");
  return pegtl::parse<Rule>(in) ? in.byte() : 0;
}

}  // namespace

std::string_view string_content(std::string_view token, std::string& scratch) {
  if (token.find('\\') == std::string_view::npos) return token.substr(1, token.size() - 2);
  scratch.clear();
  Input in(token.data(), token.size(), "");
  pegtl::parse<json::string, Unescape>(in, scratch);
  return scratch;
}

char JsonReader::peek() {
  const std::string& text = source_.text;
  while (text[at_] == ' ' || text[at_] == '\n' || text[at_] == '\t') ++at_;
  return text[at_];
}

void JsonReader::expected(std::string_view what, std::string hint) {
  if (peek() == '\0') fail(here(0), format("expected {}, but the text ends", what), std::move(hint));
  const std::string_view rest = std::string_view(source_.text).substr(at_);
  const std::string_view found = rest.substr(0, rest.find_first_of(",:]}\n", 1));
  if (found.starts_with('\'') || found.starts_with("“"))
    hint = "JSON's text goes between plain double quotes";
  if (found.starts_with('/') || found.starts_with('#')) hint = "JSON has no comments";
  if (found.starts_with("```")) hint = "remove the lines of backticks";
  fail(here(found.size()), format("expected {}, but found {}", what, in_quotes(found)), std::move(hint));
}

Token JsonReader::string() {
  const std::string_view rest = std::string_view(source_.text).substr(at_);
  const std::size_t length = match_length<json::string>(rest);
  if (length == 0) {
    fail(here(), "this text is not closed, or holds a tab or a stray backslash",
         "end it with '\"' on the same line, and write a tab as \\t and a backslash as \\\\");
  }
  try {
    std::string scratch;
    string_content(rest.substr(0, length), scratch);
  } catch (const pegtl::parse_error&) {
    fail(here(length), "this text holds half of a \\u escape pair", "write the character itself");
  }
  skip(length);
  return {static_cast<Offset>(at_ - length), static_cast<Offset>(at_)};
}

Token JsonReader::word() {
  const std::string_view rest = std::string_view(source_.text).substr(at_);
  const std::size_t length =
      words_ == Words::labels ? std::min(rest.find_first_of(",]"), rest.size()) : match_length<Word>(rest);
  if (length == 0)
    expected("a value", "write a number, text in double quotes, true, false, or null if it is missing");
  skip(length);
  return {static_cast<Offset>(at_ - length), static_cast<Offset>(at_)};
}

void JsonReader::sequence(char close, const std::function<void()>& item) {
  const Span open = here();
  if (++depth_ > max_depth)
    fail(open, format("this is nested too deeply: the limit is {} levels", max_depth));
  skip(1);
  for (bool may_continue = true; peek() != close;) {
    if (peek() == '\0') {
      fail(open, format("this '{}' is never closed", open.text()), format("add the matching '{}'", close));
    }
    if (!may_continue) expected(format("',' or '{}'", close));
    item();
    may_continue = peek() == ',';
    if (may_continue) skip(1);
  }
  skip(1);
  --depth_;
}

void JsonReader::array(const std::function<void()>& item) { sequence(']', item); }

void JsonReader::object(const std::function<void(std::string, Span)>& member) {
  sequence('}', [&] {
    if (peek() != '"') expected("a name in double quotes");
    const Token key = string();
    if (peek() != ':') expected("':'");
    skip(1);
    const Span where{&source_, key.begin, key.end};
    std::string scratch;
    member(std::string(trimmed(string_content(where.text(), scratch))), where);
  });
}

JsonValue JsonReader::value() {
  JsonValue value;
  append(value, 0);
  return value;
}

void JsonReader::append(JsonValue& value, std::size_t axis) {
  const char first = peek();
  const Span start = here();
  const auto note_flaw = [&](std::string_view message, std::string_view hint) {
    if (!value.flaw) value.flaw = Flaw{start, std::string(message), std::string(hint)};
  };
  const auto note_ragged = [&] {
    note_flaw("is not rectangular: this part differs in size from the first",
              "pad short rows with null, or give one flat array and another that names each value's group");
  };

  if (first == '{') {
    note_flaw("holds an object, not numbers or text", "give each array a name of its own at the top level");
    object([&](const std::string&, Span) { this->value(); });
  } else if (first == '[') {
    if (axis >= value.shape.size()) {
      if (!value.elements.empty()) note_ragged();
      value.shape.resize(axis + 1, not_yet_known);
    }
    std::size_t length = 0;
    array([&] {
      append(value, axis + 1);
      ++length;
    });
    if (value.shape[axis] == not_yet_known) value.shape[axis] = length;
    if (value.shape[axis] != length) note_ragged();
  } else {
    if (axis != value.shape.size()) note_ragged();
    value.elements.push_back(first == '"' ? string() : word());
  }
}

}  // namespace bmi::data
