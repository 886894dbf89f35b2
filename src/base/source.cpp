#include "base/source.hpp"

#include <algorithm>

namespace bmi {
namespace {

std::size_t characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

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
    if (all[i] == '\n' || (all[i] == '\r' && all.substr(i + 1, 1) != "\n")) {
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
