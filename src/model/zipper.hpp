#pragma once

#include <span>
#include <unordered_map>

#include "graph/expr.hpp"

namespace bmi::model {

using graph::Expr;

/// Turns many expressions of one form, such as a + b * x[1] and a + b * x[2], into one on whole arrays.
class Zipper {
 public:
  /// An array, repeated if need be to make `size` elements.
  struct Piece {
    Expr value;
    std::size_t size = 1;
  };

  /// Knows the forms of `roots` and of their parts. Inputs are of one form if they are of one kind.
  Zipper(std::span<const Expr> roots, const std::unordered_map<Expr, std::uint64_t>& kinds_of_inputs);

  /// A hash, which is equal for expressions that differ only in their data and in inputs of one kind.
  std::uint64_t form_of(Expr x) const { return forms_[x->id].hash; }

  /// The elements of all the pieces as a vector, or a scalar if they are all that one. It is right for any
  /// pieces, and has no more nodes than one of them if they are of one form.
  Expr zip(std::vector<Piece> pieces) const;

 private:
  struct Form {
    std::uint64_t hash = 0;
    std::size_t terms = 1;  ///< Counted as in a tree.
    bool opens = false;     ///< Its operands are zipped in their turn.
  };

  Form derive(Expr x) const;
  Expr operand(Expr x, std::size_t which) const;

  std::vector<Form> forms_;  ///< By the id of a node.
};

}  // namespace bmi::model
