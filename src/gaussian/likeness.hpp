#pragma once

#include <optional>

#include "graph/expr.hpp"

namespace bmi::gaussian {

/// The elements of an array, sorted into kinds that are equal whatever the parameters are.
struct Likeness {
  Positions kinds;     ///< Of each element.
  Positions examples;  ///< The first element of each kind.
};

/// Empty if no more than `most` kinds can be shown to be enough.
std::optional<Likeness> likeness_of(graph::Expr x, std::size_t most);

}  // namespace bmi::gaussian
