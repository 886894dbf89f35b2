#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/expr.hpp"

// Decides how each node is computed, and when. Time is divided into stages. A stage does its scalar and
// whole-array work first, and then one pass for each number of rows.

namespace bmi::exec {

/// Up to this many operations, scalar instructions are quicker than a call to a kernel.
inline constexpr std::size_t few = 3;

enum class Method : std::uint8_t {
  known,  ///< A constant, or folded into one.
  input,
  view,  ///< A run of its argument's elements.
  unrolled,
  scan,
  whole_array,

  // In a pass, giving an element for each row.
  map,
  gather,
  tall_product,  ///< Xb for a constant X. The arguments are b and X.

  // In a pass, adding up the rows.
  sum,
  scatter_add,
  tall_transposed_product,  ///< X'r for a constant X. The arguments are r and X.
};

/// A node to compute. Reshapes and broadcasts have none of their own, so an argument of size 1 may stand for
/// a whole array of that number.
struct Task {
  graph::Expr node;  ///< Empty in those that `move_factors` adds: a `number`, a product with one, or a sign.
  Method method = Method::known;
  std::optional<math::Fn> fn;  ///< If it is elementwise. It may differ from the node's.
  double number = 0;
  std::size_t size = 0;
  std::size_t rows = 0;  ///< Of its pass; 0 outside one.
  std::vector<std::uint32_t> args;
  graph::SharedPositions positions;  ///< Of `gather` and `scatter_add`.
  std::uint32_t stage = 0;
  std::uint32_t uses = 0;
  bool escapes = false;  ///< It is needed outside its own pass.
};

struct Schedule {
  std::vector<Task> tasks;  ///< Arguments come before their users.
  std::vector<std::uint32_t> outputs;
};

/// A program that runs once is the folding of another's constants: it folds nothing and prepares nothing.
enum class Usage : std::uint8_t { once, often };

Schedule schedule(std::span<const graph::Expr> outputs, Usage usage);

}  // namespace bmi::exec
