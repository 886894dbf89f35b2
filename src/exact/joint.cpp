#include "exact/joint.hpp"

#include <algorithm>
#include <array>

#include "exact/laws/families.hpp"

namespace bmi::exact {

Joint::Joint(Unknowns unknowns, std::vector<BlockPointer> blocks)
    : unknowns_(std::move(unknowns)), blocks_(std::move(blocks)), block_of_(unknowns_.size()) {
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    for (const Column column : blocks_[block]->columns()) block_of_[column] = block;
  }
}

std::vector<Margin> Joint::parts(std::span<const Entry> entries) const {
  std::map<std::size_t, std::vector<Entry>> by_block;
  for (const Entry& entry : entries) by_block[block_of_[entry.column]].push_back(entry);
  std::vector<Margin> result;
  result.reserve(by_block.size());
  for (const auto& [block, own] : by_block) result.push_back(blocks_[block]->margin(0, own));
  return result;
}

Margin Joint::margin(double offset, std::span<const Entry> entries) const {
  const auto block_of = [&](const Entry& entry) { return block_of_[entry.column]; };
  const auto is_with_first = [&](const Entry& entry) { return block_of(entry) == block_of(entries[0]); };
  if (!entries.empty() && std::ranges::all_of(entries, is_with_first))
    return blocks_[block_of(entries[0])]->margin(offset, entries);

  // Independent parts add their means and their variances, and normal ones stay normal.
  Margin total{.mean = offset, .sd = 0};
  bool is_normal = !entries.empty();
  for (const Margin& part : parts(entries)) {
    total = Margin::of_sum(total, part);
    is_normal = is_normal && part.law && part.law->family() == "normal";
  }
  return is_normal ? Margin::of(normal_law(total.mean, total.sd)) : total;
}

LawPointer Joint::law(Column column) const {
  LawPointer law = blocks_[block_of_[column]]->margin(0, std::array{Entry{column, 1}}).law;
  return law && !law->is_discrete() ? law : nullptr;
}

}  // namespace bmi::exact
