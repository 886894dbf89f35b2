#pragma once

#include "target/tails/design.hpp"

namespace bmi::target {

/// Which ways the product of a row with a direction may go from zero.
struct Leeway {
  bool up = false;
  bool down = false;
};

/// A direction that moves some rows of `a` and takes each only where it has `leeway`; empty if there is none.
/// `leeway` is indexed by row. The largest move is 1.
Point direction_within(const Design& a, std::span<const Leeway> leeway);

}  // namespace bmi::target
