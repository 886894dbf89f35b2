#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bmi/data.hpp"

// JSON is written directly, with no tree in between: a result can hold a million quantities.

namespace bmi::output::json {

/// `null` unless it is finite.
std::string number(double value);
std::string boolean(bool value);
std::string quote(std::string_view text);
inline std::string text_or_null(std::string_view text) { return text.empty() ? "null" : quote(text); }

/// The punctuation of an object or an array.
struct Layout {
  std::string_view open;
  std::string_view between;
  std::string_view close;
};

inline constexpr Layout inline_object{"{", ", ", "}"};
inline constexpr Layout inline_array{"[", ", ", "]"};
inline constexpr Layout top_object{"{\n  ", ",\n  ", "\n}\n"};
inline constexpr Layout long_array{"[\n    ", ",\n    ", "\n  ]"};

class Object {
 public:
  explicit Object(Layout layout = inline_object) : layout_(layout) {}

  /// `key` needs no escapes, and `value` is JSON.
  Object& add(std::string_view key, std::string_view value);

  /// An array of many `items`, which are JSON. They are copied only once.
  Object& add(std::string_view key, const std::vector<std::string>& items, Layout layout);

  /// At least one key has been added.
  std::string close() { return std::move(text_.append(layout_.close)); }

 private:
  void make_room(std::size_t more);

  Layout layout_;
  std::string text_;
};

template <typename Item, typename Write>
std::string array(const std::vector<Item>& items, Layout layout, const Write& write) {
  if (items.empty()) return "[]";
  std::string text;
  for (const Item& item : items) text.append(text.empty() ? layout.open : layout.between).append(write(item));
  text += layout.close;
  return text;
}

/// The top of any result, with the versions of its layout and of bmi.
Object result();

std::string input_json(const Input& input);

}  // namespace bmi::output::json
