#pragma once

#include <functional>
#include <optional>

#include "discrete/scopes.hpp"

namespace bmi::discrete {

/// An array under each of several assignments of values to some inputs.
struct Batched {
  Expr values;   ///< A vector, which is free of those inputs and holds once what is plainly equal.
  Positions at;  ///< Where each element is in `values`: under every assignment, and then the next element.
};

/// Assignments in which all the variables of one colour take the same state.
struct Assignments {
  std::size_t count;
  Positions
      colours;       ///< Of each variable, which is an element of the inputs. One of colour -1 is in state 0.
  Positions states;  ///< Of each colour: under every assignment, and then the next colour.
  std::function<double(std::size_t variable, std::int32_t state)> value;
};

/// `x` under all the assignments, in about as many nodes as `x` has. What the assignments decide is worked
/// out now, so a lookup becomes a gather. Nothing, if that would take too much memory or too many nodes.
std::optional<Batched> batch(Expr x, std::span<const Expr> inputs, Scopes& scopes,
                             const Assignments& assignments);

}  // namespace bmi::discrete
