#pragma once

#include <unordered_map>

#include "base/distinct.hpp"
#include "graph/expr.hpp"

namespace bmi::discrete {

using graph::Expr;

/// Finds which elements of some inputs, the *variables*, each element of an expression may depend on. That
/// set is the element's *scope*. Variables are numbered one input after another, and equal scopes share an
/// id.
class Scopes {
 public:
  static constexpr std::int32_t none = 0;
  static constexpr std::int32_t wide = 1;  ///< More variables than any table could hold; they are not listed.

  explicit Scopes(std::span<const Expr> inputs);

  /// The id of the scope of each element.
  Positions of(Expr x);

  /// The variables of a scope, in ascending order.
  const Positions& operator[](std::int32_t id) const { return *members_[id]; }

 private:
  std::int32_t id_of(Positions variables);
  std::int32_t unite(std::int32_t a, std::int32_t b);
  std::int32_t at(Expr x, std::size_t element) const;

  /// The union of `count` elements of `x`, which are `step` apart.
  std::int32_t along(Expr x, std::size_t first, std::size_t count, std::size_t step = 1);

  /// For each matrix of `x`, the union of each of its columns, or else of its rows.
  Positions lines(Expr x, bool columns);

  Positions derive(Expr x);
  Positions of_lookup(Expr x);
  Positions of_matrices(Expr x);

  std::vector<Expr> inputs_;
  std::vector<Positions> by_node_;  ///< By the id of a node; empty for one that depends on no variable.
  std::unordered_map<Positions, std::int32_t, PositionsHash> ids_;
  std::vector<const Positions*> members_;
};

/// A computed position, which is usually the known start of a row plus a choice within it.
struct Reach {
  Expr start;
  Expr choice;
  graph::Range range;  ///< Of the choice, where it is a number.

  static Reach of(Expr positions);
};

/// The terms that `log_density` adds up, split further where it is a sum over elements, so that each element
/// of each term has as narrow a scope as can be.
std::vector<Expr> addends(Expr log_density);

/// A colour for each variable, counted from 0, such that no scope in `ids` has two of one colour. A variable
/// that is in none of them gets -1.
Positions colour(const Scopes& scopes, std::span<const std::int32_t> ids, std::size_t variables);

}  // namespace bmi::discrete
