#include "base/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/format.hpp"

namespace bmi {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t longest_word = 200;
  if (word.size() > longest_word) return {};
  const std::string lower = lower_case(word);
  std::size_t least = word.size() / 3 + 1;
  std::string hint;
  for (const std::string& candidate : candidates) {
    if (candidate == word || candidate.size() > longest_word) continue;
    if (const std::size_t distance = edit_distance(lower, lower_case(candidate)); distance < least) {
      least = distance;
      hint = format("did you mean '{}'?", candidate);
    }
  }
  return hint;
}

}  // namespace bmi
