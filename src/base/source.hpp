#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "bmi/error.hpp"

namespace bmi {

/// The UTF-8 text of a model or a data file.
struct Source {
  std::string name;
  std::string text;
};

/// The bytes [begin, end) of a source, which must outlive it. The default is nowhere.
struct Span {
  const Source* source = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view text() const;

  /// Counts lines from the top, so it is for messages and not for loops.
  Location locate() const;
};

}  // namespace bmi
