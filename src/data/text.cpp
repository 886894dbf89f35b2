#include "data/text.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <type_traits>
#include <utility>

#include "base/diagnostic.hpp"

namespace bmi::data {
namespace {

constexpr std::string_view byte_order_mark = "\uFEFF";

/// The length of the start of `bytes` in which no byte is `unusual`.
std::size_t usual_length(std::string_view bytes, auto unusual) {
  // A fixed block length lets the compiler use vector instructions.
  constexpr std::size_t block = 128;
  std::size_t length = 0;
  for (char found = 0; length + block <= bytes.size(); length += block) {
    for (std::size_t i = 0; i < block; ++i) found |= unusual(bytes[length + i]) ? -1 : 0;
    if (found != 0) break;
  }
  while (length < bytes.size() && !unusual(bytes[length])) ++length;
  return length;
}

constexpr auto is_not_ascii = [](char byte) { return static_cast<signed char>(byte) < 0; };

/// Cuts `text` where it stops being UTF-8, and says whether it was whole. This needs no copy, as iconv does.
bool check_utf8(std::string& text) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size();) {
    if (!is_not_ascii(text[at])) {
      at += usual_length(std::string_view(text).substr(at), is_not_ascii);
      continue;
    }
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(bytes + at, std::ssize(text) - at, &code_point);
    if (length < 0) {
      text.resize(at);
      return false;
    }
    at += length;
  }
  return true;
}

/// Replaces `text` with as much of it as is valid in `encoding`, and says whether that is all of it.
bool convert(std::string& text, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    fail_usage(format("the encoding {} is not known", in_quotes(encoding)),
               "common ones are UTF-8, UTF-16 and windows-1252; 'iconv -l' lists them all");
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string utf8;
  utf8.reserve(text.size());
  char* from = text.data();
  std::size_t left = text.size();
  for (bool more = true; more;) {
    std::array<char, 1 << 15> buffer;
    char* to = buffer.data();
    std::size_t room = buffer.size();
    more = iconv(converter.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno == E2BIG;
    utf8.append(buffer.data(), to);
  }
  text = std::move(utf8);
  return left == 0;
}

void unify_line_endings(std::string& text) {
  std::size_t from = std::min(text.find('\r'), text.size());
  std::size_t to = from;
  while (from < text.size()) {
    // "\r\r\n" is one ending that Windows has translated twice.
    const std::string_view rest = std::string_view(text).substr(from);
    from += rest.starts_with("\r\r\n") ? 3 : rest.starts_with("\r\n") ? 2 : 1;
    text[to++] = '\n';
    const std::size_t length = std::min(text.find('\r', from), text.size()) - from;
    std::char_traits<char>::move(text.data() + to, text.data() + from, length);
    from += length;
    to += length;
  }
  text.resize(to);
}

/// Whether `text` has an accent or a part of a Hangul syllable that might join the letter before it.
bool has_joining_part(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (utf8proc_ssize_t at = 0; at < std::ssize(text);) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(bytes + at, std::ssize(text) - at, &code);
    if (length < 0) return false;
    if (utf8proc_get_property(code)->combining_class != 0 || (code >= 0x1161 && code <= 0x11C2)) return true;
    at += length;
  }
  return false;
}

constexpr std::array<std::string_view, 9> spaces = {" ",      "\t",     "\n",     "\u00A0",       "\u2009",
                                                    "\u200B", "\u202F", "\u3000", byte_order_mark};

}  // namespace

bool is_decoded(std::string_view bytes, const std::string& encoding) {
  const auto needs_work = [](char byte) { return static_cast<signed char>(byte == '\r' ? 0 : byte) <= 0; };
  return encoding == "UTF-8" && usual_length(bytes, needs_work) == bytes.size();
}

Source decode(Source file, const std::string& encoding, std::string_view hint) {
  std::string& text = file.text;
  const bool is_utf8 = encoding == "UTF-8";
  const bool is_valid = is_utf8 ? check_utf8(text) : convert(text, encoding);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  const std::size_t stop = std::min(text.find('\0'), text.size());
  if (!is_valid || stop < text.size()) {
    Location where = Span{&file, stop, stop}.locate();
    where.excerpt.clear();
    fail(std::move(where),
         format("this file is not {} text{}", encoding, stop < text.size() ? ": it holds a NUL byte" : ""),
         std::string(hint));
  }
  unify_line_endings(text);
  text = composed(std::move(text));
  return file;
}

// Only the runs that need it are normalised, since that is slow.
std::string composed(std::string text) {
  const std::string_view all = text;
  std::string result;
  std::size_t copied = 0;
  for (std::size_t end = 0; (end += usual_length(all.substr(end), is_not_ascii)) < all.size();) {
    const std::size_t start = end == 0 ? 0 : end - 1;
    while (end < all.size() && is_not_ascii(all[end])) ++end;
    const std::string_view run = all.substr(start, end - start);
    if (!has_joining_part(run)) continue;
    utf8proc_uint8_t* bytes = nullptr;
    const utf8proc_ssize_t length =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(run.data()), std::ssize(run), &bytes,
                     static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
    if (length < 0) continue;
    result.append(all.substr(copied, start - copied)).append(reinterpret_cast<const char*>(bytes), length);
    copied = end;
  }
  if (copied == 0) return text;
  result.append(all.substr(copied));
  return result;
}

std::string_view trimmed(std::string_view text) {
  const auto is_visible_ascii = [](unsigned char byte) { return byte > ' ' && byte < 0x80; };
  if (text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : spaces) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t length = std::min(text.size(), longest);
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  const char quote = shown == "'" ? '"' : '\'';
  return format("{0}{1}{2}{0}", quote, shown, length < text.size() ? "..." : "");
}

}  // namespace bmi::data
