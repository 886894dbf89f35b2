#include "exact/joint.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "exact/laws/families.hpp"

namespace bmi::exact {

Joint::Joint(Unknowns unknowns, std::vector<BlockPointer> blocks)
    : unknowns_(std::move(unknowns)), blocks_(std::move(blocks)), block_of_(unknowns_.size()) {
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    for (const Column column : blocks_[block]->columns()) block_of_[column] = block;
  }
}

Margin Joint::margin(double offset, std::span<const Entry> entries) const {
  std::map<std::size_t, std::vector<Entry>> by_block;
  for (const Entry& entry : entries) by_block[block_of_[entry.column]].push_back(entry);
  if (by_block.size() == 1) return blocks_[by_block.begin()->first]->margin(offset, entries);

  // Independent parts add their means and their variances, and normal ones stay normal.
  Margin total{.mean = offset, .sd = 0};
  bool is_normal = !entries.empty();
  for (const auto& [block, own] : by_block) {
    const Margin part = blocks_[block]->margin(0, own);
    total.mean += part.mean;
    total.sd = std::hypot(total.sd, part.sd);
    total.has_moments = total.has_moments && part.has_moments;
    is_normal = is_normal && part.law && part.law->family() == "normal";
  }
  return is_normal ? Margin::of(normal_law(total.mean, total.sd)) : total;
}

LawPointer Joint::law(Column column) const {
  LawPointer law = blocks_[block_of_[column]]->margin(0, std::array{Entry{column, 1}}).law;
  return law && !law->is_discrete() ? law : nullptr;
}

}  // namespace bmi::exact
