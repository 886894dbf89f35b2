#pragma once

#include <array>
#include <bit>

#include "base/numbering.hpp"
#include "base/shape.hpp"

namespace bmi {

/// Elements sorted into kinds, which are numbered in the order of their first elements.
struct Partition {
  /// All of one kind.
  explicit Partition(std::size_t size) : kinds(size, 0) {}

  /// Splits each kind by the bits of `key(element)`. It gives up, and returns false, at more than `most`
  /// kinds.
  template <typename Key>
  bool split(std::size_t most, Key key) {
    Numbering seen;
    examples.clear();
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      const auto bits = std::bit_cast<std::array<std::int32_t, 2>>(static_cast<double>(key(i)));
      kinds[i] = seen.number_of(std::array{kinds[i], bits[0], bits[1]});
      if (seen.size() > most) return false;
      if (seen.size() > examples.size()) examples.push_back(static_cast<std::int32_t>(i));
    }
    return true;
  }

  Positions kinds;        ///< Of each element.
  Positions examples{0};  ///< The first element of each kind.
};

}  // namespace bmi
