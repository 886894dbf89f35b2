#pragma once

#include <span>
#include <vector>

#include "graph/expr.hpp"

namespace bmi::model {

using graph::Expr;

/// Expressions that take a few elements of long arrays, rewritten to compute and to read those alone. So the
/// rows of a model can be worked through in slices, at no more cost than all at once.
struct Excerpt {
  struct Input {
    Expr value;
    Expr source;         ///< An input of the expressions as they were given.
    Positions elements;  ///< Those of `source` that `value` holds.
  };

  std::vector<Expr> outputs;
  std::vector<Input> inputs;
};

/// What it cannot take apart, such as a recurrence, is still computed whole.
Excerpt excerpt_of(std::vector<Expr> expressions);

}  // namespace bmi::model
