#include "output/json_writer.hpp"

#include <algorithm>
#include <array>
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
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    std::string quoted(text.size() + 2, '"');
    std::ranges::copy(text, quoted.begin() + 1);
    return quoted;
  }
  std::string escaped;
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte;
  }
  // A terminal's escapes are spelt as JSON's are, so the text is safe there and still reads back unchanged.
  return '"' + output::printable(escaped) + '"';
}

Object& Object::add(std::string_view key, std::string_view value) {
  const std::string_view before = text_.empty() ? layout_.open : layout_.between;
  const std::array<std::string_view, 5> parts{before, "\"", key, "\": ", value};
  const std::size_t start = text_.size();
  std::size_t size = start;
  for (const std::string_view part : parts) size += part.size();
  make_room(size - start);
  text_.resize(size);
  char* out = &text_[start];
  for (const std::string_view part : parts) out = std::ranges::copy(part, out).out;
  return *this;
}

Object& Object::add(std::string_view key, const std::vector<std::string>& items, Layout layout) {
  if (items.empty()) return add(key, "[]");
  add(key, layout.open);
  std::size_t size = layout.close.size();
  for (const std::string& item : items) size += layout.between.size() + item.size();
  make_room(size);
  for (const std::string& item : items)
    text_.append(&item == items.data() ? "" : layout.between).append(item);
  text_ += layout.close;
  return *this;
}

/// For the close too, which would otherwise copy a long text once more.
void Object::make_room(std::size_t more) { text_.reserve(text_.size() + more + layout_.close.size()); }

Object result() {
  Object top(top_object);
  top.add("format", number(format_version)).add("version", quote(version()));
  return top;
}

std::string input_json(const Input& input) {
  return Object().add("name", quote(input.name)).add("hash", quote(input.hash)).close();
}

}  // namespace bmi::output::json
