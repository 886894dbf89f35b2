#pragma once

#include <vector>

#include "base/source.hpp"

namespace bmi {

/// Where the lines of a source start, for finding the lines of many spans.
class Lines {
 public:
  explicit Lines(const Source& source);

  /// The line on which a span begins, from 1.
  std::size_t number_of(Span span) const;

 private:
  std::vector<std::size_t> starts_{0};
};

}  // namespace bmi
