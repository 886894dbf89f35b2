#pragma once

#include "graph/expr.hpp"

namespace bmi::exact {

/// Thrown inside this folder at the first part of a density that no family here can hold.
struct Obstacle {
  graph::Expr term;
};

}  // namespace bmi::exact
