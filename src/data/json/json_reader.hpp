#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/file.hpp"

namespace bmi::data {

/// Where a number, a word or a string with its quotes was written. An empty one is a missing value.
struct Token {
  Offset begin = 0;
  Offset end = 0;
};

/// A scalar or a rectangular array, unless there is a flaw.
struct JsonValue {
  Shape shape;
  std::vector<Token> elements;
  std::optional<Flaw> flaw;
};

/// The text of a string token, less its quotes, in `scratch` if it has escapes to resolve.
std::string_view string_content(std::string_view token, std::string& scratch);

/// Steps through JSON, keeping the place and spelling of every scalar. JSON libraries keep neither, and
/// refuse the bare `NaN` and `Infinity` that Python writes and CmdStan reads.
class JsonReader {
 public:
  enum class Words {
    refused,
    labels,  ///< Any text up to a comma or a `]` is a scalar, as in `arm=placebo`.
  };

  explicit JsonReader(const Source& source, Words words = Words::refused) : source_(source), words_(words) {}

  /// The next character that is not a space, or NUL at the end.
  char peek();
  Span here(std::size_t length = 1) const { return {&source_, at_, at_ + length}; }
  void skip(std::size_t length) { at_ += length; }

  JsonValue value();

  /// Reads an array; `item` must read each of its values.
  void array(const std::function<void()>& item);

  /// Reads an object; `member` is given each key and its place, and must read its value.
  void object(const std::function<void(std::string, Span)>& member);

  /// Throws: `what` should have come next.
  [[noreturn]] void expected(std::string_view what, std::string hint = {});

 private:
  void append(JsonValue& value, std::size_t axis);
  void sequence(char close, const std::function<void()>& item);
  Token string();
  Token word();

  const Source& source_;
  Words words_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace bmi::data
