#pragma once

#include <functional>
#include <optional>

#include "graph/expr.hpp"

namespace bmi::discrete {

using graph::Expr;

/// An array under each of several assignments of values to some inputs.
struct Batched {
  Expr values;   ///< A vector, which is free of those inputs and holds once what is plainly equal.
  Positions at;  ///< Where each element is in `values`: under every assignment, and then the next element.
};

/// The value of a variable, which is an element of the inputs, under one assignment.
using Assign = std::function<double(std::size_t variable, std::size_t assignment)>;

/// `x` under `count` assignments, in about as many nodes as `x` has. What the assignments decide is worked
/// out now, so a lookup becomes a gather. Nothing, if that would take too much memory or too many nodes.
std::optional<Batched> batch(Expr x, std::span<const Expr> inputs, std::size_t count, const Assign& assign);

}  // namespace bmi::discrete
