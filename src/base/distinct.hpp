#pragma once

#include <span>

#include "base/shape.hpp"

namespace bmi {

/// The rows of a matrix, sorted into classes of equal ones that are numbered as they first occur.
struct Distinct {
  Positions class_of;  ///< By row.
  Positions firsts;    ///< By class: its first row.
};

/// `keys` has `rows` rows, all of one length.
Distinct distinct_rows(std::span<const std::int32_t> keys, std::size_t rows);

inline Distinct one_class(std::size_t rows) { return {Positions(rows), {0}}; }

/// Each class, split by a key for each row.
Distinct refined(const Distinct& classes, std::span<const std::int32_t> keys);

/// Numbers are equal when their bits are.
Distinct distinct_numbers(std::span<const double> numbers);

struct PositionsHash {
  std::size_t operator()(std::span<const std::int32_t> positions) const;
};

}  // namespace bmi
