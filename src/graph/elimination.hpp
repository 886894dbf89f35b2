#pragma once

#include "graph/expr.hpp"

namespace bmi::graph {

/// A way to sum a product of tables over every value of some discrete variables, one variable at a time
/// (bucket elimination, Dechter 1999). Along a chain it is the forward algorithm.
///
/// A *cell* is a position among the entries of all the tables, followed by those of all the messages.
struct Elimination {
  /// A table or an earlier bucket's message. Its entry for a row and a state of the bucket is the cell
  /// `first + offsets[first_offset + row] + state * stride`, or `first + state` if it has no other variable.
  struct Factor {
    std::int32_t first = 0;
    std::int32_t stride = 1;
    std::int32_t first_offset = 0;
  };

  /// Sums its variable out of the product of its factors. That leaves a message, with a row for each
  /// combination of the states of their other variables: its parents, which are all summed out later.
  struct Bucket {
    std::int32_t variable = 0;
    std::int32_t states = 0;
    std::int32_t rows = 0;
    std::int32_t message = 0;       ///< Its first cell.
    std::int32_t first_weight = 0;  ///< How many rows times states the earlier buckets have.
    std::int32_t first_factor = 0;  ///< Those of its variable alone come first.
    std::int32_t first_joint = 0;
    std::int32_t end_factor = 0;
    std::int32_t first_parent = 0;
    std::int32_t end_parent = 0;
  };

  Positions states;        ///< How many values each variable has.
  Positions table_starts;  ///< The first cell of each table, and then the number of their cells.
  Positions table_uses;    ///< How many factors share each table.
  std::vector<Bucket> buckets;
  std::vector<Factor> factors;
  Positions offsets;
  Positions parents;  ///< The last of a bucket's varies fastest along its rows.
  std::size_t cells = 0;
  std::size_t weights = 0;
  std::size_t most_states = 0;
  std::size_t operations = 0;  ///< The multiplications of one pass.

  std::size_t table_cells() const { return static_cast<std::size_t>(table_starts.back()); }
};

/// The log of the sum, from the logs of the entries of the tables, of which a NaN counts as log 0.
///
/// It is the first element of an `eliminate` node. The others are its gradient: the posterior probability of
/// each entry. So it can be differentiated once, and no more.
Expr log_sum_of_products(std::shared_ptr<const Elimination> plan, Expr log_tables);

/// That whole node.
Expr eliminate(std::shared_ptr<const Elimination> plan, Expr log_tables);

}  // namespace bmi::graph
