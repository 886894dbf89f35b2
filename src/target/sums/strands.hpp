#pragma once

#include <array>
#include <map>

#include "graph/expr.hpp"

namespace bmi::target {

/// Evenly spaced elements of an array, such as a column of a matrix, or one entry of each in a batch.
struct Stride {
  std::size_t first;
  std::size_t step;
  std::size_t count;
};

/// Some elements as a vector that is computed by itself, or as a scalar if all are one.
struct Strand {
  graph::Expr values;
  bool is_copied = false;  ///< Part of the work is still done on the whole array, and then gathered.
};

/// Takes arrays apart. It remembers its work, so arrays that share nodes share strands.
class Strands {
 public:
  Strand of(graph::Expr x, const Stride& stride);
  Strand of(graph::Expr x, const graph::SharedPositions& positions) { return at(x, positions, 0); }

 private:
  Strand at(graph::Expr x, const graph::SharedPositions& positions, int depth);
  Strand derive(graph::Expr x, const graph::SharedPositions& positions, int depth);

  std::map<std::array<std::size_t, 3>, graph::SharedPositions> strides_;
  std::map<std::pair<std::uint32_t, graph::SharedPositions>, Strand> done_;
};

}  // namespace bmi::target
