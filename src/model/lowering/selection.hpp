#pragma once

#include "model/lowering/align.hpp"
#include "model/lowering/context.hpp"

namespace bmi::model {

/// What one index chooses along one axis.
struct Selector {
  Layout layout;       ///< Of the choices.
  Positions places;    ///< From 0, pass by pass. All 0 when they are `computed`.
  Expr computed;       ///< The places, when they depend on a discrete parameter.
  bool pairs = false;  ///< It goes element by element with the other selectors that do.
  Span where;

  static Selector whole(const Axis& axis);
};

/// Every combination of the choices of some selectors, one for each axis.
struct Selection {
  Layout layout;
  Elements elements;
  Expr computed;  ///< To be added to the positions, if any selector is computed.
};

/// `extents` is the shape of the array, which the places must lie within.
Selection select_all(const Scope& at, std::vector<Selector> selectors, Shape extents, bool for_every_pass,
                     Span where);

/// The whole numbers in `index`, less 1. None may be below 1 or above `length`.
Positions places_from_one(const Scope& at, Expr index, std::size_t length, std::string_view array,
                          Span where);

}  // namespace bmi::model
