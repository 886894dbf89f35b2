#pragma once

#include "discrete/batch.hpp"

// Reading the elements of batched arrays, and sorting them into kinds.

namespace bmi::discrete {

inline bool is_known(const Batched& x) { return x.values->op == graph::Op::constant; }

/// Works out values that do not vary, and merges those that are equal.
Batched settled(Batched x);

/// An array that no assignment changes. It has one position for each element, which is also its kind.
Batched unchanging(Expr x);

/// Reads where the elements of one argument are. A scalar stands for any number of them.
struct Argument {
  const Batched& batched;
  std::size_t element_step;
  std::size_t assignments;  ///< 0 if it does not change with them.
  std::span<const std::int32_t* const> states;

  bool changes() const { return assignments > 0; }

  std::int32_t kind(std::size_t element) const {
    return (changes() ? batched.kind_of : batched.at)[element * element_step];
  }

  std::int32_t operator()(std::size_t element, std::size_t assignment) const {
    if (!states.empty()) assignment = states[element * element_step][assignment];
    return changes() ? batched.at[kind(element) * assignments + assignment] : kind(element);
  }
};

/// Sorts elements into kinds, by some functions of each.
Distinct kinds_by(std::size_t size, const auto&... keys) {
  Positions all;
  all.reserve(size * sizeof...(keys));
  for (std::size_t i = 0; i < size; ++i) (all.push_back(keys(i)), ...);
  return distinct_rows(all, size);
}

inline auto kind_in(const Argument& argument) {
  return [&argument](std::size_t element) { return argument.kind(element); };
}

/// Sorts the starts of the rows of a table into those from which a choice reaches the same kinds.
Positions kinds_of_rows(const Argument& table, std::size_t size, const SharedNumbers& starts,
                        const graph::Range& reach);

}  // namespace bmi::discrete
