#pragma once

#include <vector>

#include "graph/expr.hpp"

// Where the data show that a sum over rows needs less work than its formula does.

namespace bmi::target {

/// What a `select` gives in some of its rows.
struct Branch {
  graph::Expr terms;  ///< A scalar stands for all of them.
  std::size_t rows;
};

/// The branches of `x`, each on its own rows alone, if the data choose between them and that saves a costly
/// function, such as the tail of a censored outcome. Otherwise none.
std::vector<Branch> branches_of(graph::Expr x);

/// The sum of `x`, if it is a costly function of scalars and of data with few distinct values, such as
/// counts. Otherwise empty. Any `weights` are known, and have its shape.
graph::Expr sum_by_distinct_values(graph::Expr x, graph::Expr weights = {});

}  // namespace bmi::target
