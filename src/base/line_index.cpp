#include "base/line_index.hpp"

#include <algorithm>

namespace bmi {

Location LineIndex::locate(Span span) const {
  constexpr std::size_t stretch = 4096;
  const std::string_view text = span.source->text;
  const auto feeds = [&](std::size_t from, std::size_t length) {
    return static_cast<std::size_t>(std::ranges::count(text.substr(from, length), '\n'));
  };
  std::call_once(counted_, [&] {
    lines_before_ = {0};
    for (std::size_t at = 0; at < text.size(); at += stretch)
      lines_before_.push_back(lines_before_.back() + feeds(at, stretch));
  });

  const std::size_t start = text.substr(0, span.begin).rfind('\n') + 1;
  const Source line{span.source->name, std::string(text.substr(start, text.find('\n', start) - start))};
  Location where = Span{&line, span.begin - start, span.end - start}.locate();
  where.line += lines_before_[start / stretch] + feeds(start - start % stretch, start % stretch);
  return where;
}

}  // namespace bmi
