#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/format.hpp"

namespace bmi::model {

/// Results give a label by its place, and this tells the reader which is which: "1 is red, 2 is blue".
inline std::string key_to(std::span<const std::string> labels) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> items;
  for (const std::string& label : labels.first(std::min(labels.size(), most_listed)))
    items.push_back(format("{} is {}", items.size() + 1, label));
  if (labels.size() > most_listed) items.emplace_back("and so on");
  return join(items);
}

}  // namespace bmi::model
