#include "base/source.hpp"

#include <algorithm>

#include "base/lines.hpp"

namespace bmi {
namespace {

std::size_t characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

bool ends_line(std::string_view text, std::size_t i) {
  return text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n");
}

}  // namespace

Lines::Lines(const Source& source) {
  for (std::size_t i = 0; i < source.text.size(); ++i) {
    if (ends_line(source.text, i)) starts_.push_back(i + 1);
  }
}

std::size_t Lines::number_of(Span span) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts_, span.begin) - starts_.begin());
}

std::string_view Span::text() const {
  return source ? std::string_view(source->text).substr(begin, end - begin) : std::string_view();
}

Location Span::locate() const {
  if (!source) return {};
  const std::string_view all = source->text;
  const std::size_t at = std::min(begin, all.size());
  std::size_t line = 1;
  std::size_t start = 0;
  for (std::size_t i = 0; i < at; ++i) {
    if (ends_line(all, i)) {
      ++line;
      start = i + 1;
    }
  }
  const std::size_t stop = std::min(all.find_first_of("\r\n", start), all.size());
  const std::size_t first = std::min(at, stop);
  return {.file = source->name,
          .line = line,
          .column = characters(all.substr(start, first - start)) + 1,
          .length = characters(all.substr(first, std::clamp(end, first, stop) - first)),
          .excerpt = std::string(all.substr(start, stop - start))};
}

}  // namespace bmi
