#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "data/file.hpp"

namespace bmi::data {

bool is_pattern(std::string_view header);

/// The entries of a file that answer to a header or a pattern, in file order.
struct Matches {
  std::vector<const Entry*> entries;
  bool is_exact = false;  ///< Else they match only when letter case is ignored.
};

/// Looks up the entries of one file.
class Headers {
 public:
  explicit Headers(const File& file);

  const File& file() const { return *file_; }

  Matches named(std::string_view header) const;

  /// `*` in the pattern matches any text. A column without a header never matches.
  Matches like(std::string_view pattern) const;

 private:
  const File* file_;
  std::unordered_map<std::string, std::vector<const Entry*>> by_lower_case_;
};

}  // namespace bmi::data
