#pragma once

#include <variant>

#include "dist/information.hpp"

namespace bmi::model {

using graph::Expr;

/// Half the log determinant of an information matrix, which is -inf where that is singular.
struct Determinant {
  /// A term for each row of the matrix. Rows that form a block put its whole term in the first.
  Expr terms;
  Expr least_pivot;  ///< As a share of its diagonal element: rounding is magnified by its reciprocal.
  bool is_diagonal = true;
};

struct NoDeterminant {
  enum class Why { empty_row, moving_index, too_large };
  Why why{};
  std::size_t row = 0;
};

/// `squares` are linear in the inputs `changes`, whose elements, one input after another, number the rows.
/// Each independent block is factorised by itself, so the cost is linear in the number of blocks.
std::variant<Determinant, NoDeterminant> half_log_determinant(std::span<const dist::BatchSquare> squares,
                                                              std::span<const Expr> changes);

}  // namespace bmi::model
