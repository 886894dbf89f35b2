#include "data/headers.hpp"

#include "base/spelling.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

bool fits(std::string_view text, std::string_view pattern) {
  std::size_t star = pattern.find('*');
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  // Taking each middle part as early as it occurs leaves the most room for the rest.
  for (; (star = pattern.find('*')) != std::string_view::npos; pattern.remove_prefix(star + 1)) {
    const std::size_t at = text.find(pattern.substr(0, star));
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + star);
  }
  return text.ends_with(pattern);
}

}  // namespace

bool is_pattern(std::string_view header) { return header.find('*') != std::string_view::npos; }

Headers::Headers(const File& file) : file_(&file) {
  for (const Entry& entry : file.entries) by_lower_case_[lower_case(entry.header)].push_back(&entry);
}

Matches Headers::named(std::string_view header) const {
  header = trimmed(header);
  const auto similar = by_lower_case_.find(lower_case(header));
  if (similar == by_lower_case_.end()) return {};
  Matches exact{similar->second, true};
  std::erase_if(exact.entries, [&](const Entry* entry) { return entry->header != header; });
  return exact.entries.empty() ? Matches{similar->second} : exact;
}

Matches Headers::like(std::string_view pattern) const {
  const std::string lower_pattern = lower_case(pattern);
  Matches exact{.is_exact = true};
  Matches similar;
  for (const Entry& entry : file_->entries) {
    if (entry.header.empty()) continue;
    if (fits(entry.header, pattern)) exact.entries.push_back(&entry);
    if (fits(lower_case(entry.header), lower_pattern)) similar.entries.push_back(&entry);
  }
  return exact.entries.empty() ? similar : exact;
}

}  // namespace bmi::data
