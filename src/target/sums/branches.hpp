#pragma once

#include <vector>

#include "graph/expr.hpp"

namespace bmi::target {

/// What a `select` gives in some of its rows.
struct Branch {
  graph::Expr terms;  ///< A scalar stands for all of them.
  std::size_t rows;
};

/// The branches of `x`, each on its own rows alone, if the data choose between them and that saves a costly
/// function, such as the tail of a censored outcome. Otherwise none.
std::vector<Branch> branches_of(graph::Expr x);

}  // namespace bmi::target
