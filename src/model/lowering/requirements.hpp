#pragma once

#include <unordered_set>

#include "model/lowering/context.hpp"

// Checks of what no value of the parameters could put right.

namespace bmi::model {

/// The nodes that have passed the next two checks, so that what many sites share is searched once.
struct Checked {
  std::unordered_set<Expr> finite;
  std::unordered_set<Expr> defined;
  std::unordered_set<Expr> numbers;  ///< Known, and evaluated to no NaN.
  bool includes_cells = false;  ///< Otherwise a cell that is NaN is missing, and is dealt with elsewhere.
};

/// Throws if a constant argument is outside its domain.
void check_arguments(Cells& cells, const dist::Distribution& d, Span where, Checked& checked);

/// Throws if a part of `x` that depends on data alone, and that `x` cannot do without, is not a number.
void check_defined(const Cells& cells, Expr x, Span where, Checked& checked);

/// Throws if an observed site has an outcome that its distribution cannot give.
void check_outcomes(Cells& cells, const Site& site);

/// Throws if some element of the data is an outcome of two sites, or twice of one.
void check_observed_once(const Context& context);

}  // namespace bmi::model
