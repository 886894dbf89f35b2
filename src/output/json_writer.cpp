#include "output/json_writer.hpp"

#include <cmath>

#include "bmi/output.hpp"
#include "output/text/figures.hpp"
#include "output/text/unicode.hpp"

namespace bmi::output::json {

/// Raised when a key is removed or changes its meaning; new keys leave it alone.
constexpr int format_version = 1;

std::string number(double value) { return std::isfinite(value) ? output::exact(value) : "null"; }

std::string boolean(bool value) { return value ? "true" : "false"; }

std::string quote(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte;
  }
  // A terminal's escapes are spelt as JSON's are, so the text is safe there and still reads back unchanged.
  return '"' + output::printable(escaped) + '"';
}

Object result() {
  Object top(top_object);
  top.add("format", number(format_version)).add("version", quote(version()));
  return top;
}

std::string input_json(const Input& input) {
  return Object().add("name", quote(input.name)).add("hash", quote(input.hash)).close();
}

}  // namespace bmi::output::json
