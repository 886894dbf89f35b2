#pragma once

#include "exact/blocks/block.hpp"

namespace bmi::exact {

/// A posterior as a product of independent blocks, which between them hold each unknown once.
class Joint {
 public:
  Joint(Unknowns unknowns, std::vector<BlockPointer> blocks);

  const Unknowns& unknowns() const { return unknowns_; }
  std::span<const BlockPointer> blocks() const { return blocks_; }

  /// Of the offset plus the sum over the entries. With no entries it has no law, and an sd of 0.
  Margin margin(double offset, std::span<const Entry> entries) const;

  /// The independent parts of that sum, one for each block that it reads.
  std::vector<Margin> parts(std::span<const Entry> entries) const;

  /// Of one unknown; null if it has no closed form, or is discrete.
  LawPointer law(Column column) const;

 private:
  Unknowns unknowns_;
  std::vector<BlockPointer> blocks_;
  std::vector<std::size_t> block_of_;
};

}  // namespace bmi::exact
