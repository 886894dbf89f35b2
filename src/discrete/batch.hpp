#pragma once

#include <functional>
#include <optional>

#include "discrete/scopes.hpp"

namespace bmi::discrete {

/// An array under each of several assignments of values to some inputs. Elements of one *kind* are equal
/// under every assignment, so the steps of a chain that are alike are worked out once.
struct Batched {
  Expr values;        ///< A vector, which is free of those inputs and holds once what is plainly equal.
  Positions at;       ///< Where each kind is in `values`: under every assignment, and then the next kind.
  Positions kind_of;  ///< By element.
};

/// Assignments in which all the variables of one colour take the same state. A variable is an element of the
/// inputs, and one of colour -1 is in state 0.
struct Assignments {
  std::size_t count;
  Positions colours;  ///< By variable.
  Positions kind_of;  ///< By variable. Those of one kind have one colour, and equal values in each state.
  Positions states;   ///< Of each colour: under every assignment, and then the next colour.
  std::function<double(std::size_t variable, std::int32_t state)> value;
};

/// `x` under each assignment, in about as many nodes as `x` has. What the assignments decide is worked out
/// now, so a lookup becomes a gather. Nothing, if that would take too much memory or too many nodes.
std::optional<Batched> batch(Expr x, std::span<const Expr> inputs, Scopes& scopes,
                             const Assignments& assignments);

}  // namespace bmi::discrete
