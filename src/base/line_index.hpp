#pragma once

#include <mutex>
#include <vector>

#include "base/source.hpp"

namespace bmi {

/// Locates many spans of one long source, whose lines end in line feeds, without counting from the top for
/// each. Several threads may use it at a time.
class LineIndex {
 public:
  Location locate(Span span) const;

 private:
  mutable std::once_flag counted_;
  mutable std::vector<std::size_t> lines_before_;  ///< For each stretch of the text.
};

}  // namespace bmi
