#include "graph/elimination.hpp"

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"

namespace bmi::graph {

Expr eliminate(std::shared_ptr<const Elimination> plan, Expr log_tables) {
  ensure(log_tables->size == plan->table_cells(), "an elimination is given every entry of its tables");
  return log_tables->graph->intern({.op = Op::eliminate,
                                    .shape = {1 + log_tables->size},
                                    .args = {flatten(log_tables)},
                                    .elimination = std::move(plan)});
}

Expr log_sum_of_products(std::shared_ptr<const Elimination> plan, Expr log_tables) {
  return slice(eliminate(std::move(plan), log_tables), 0, {});
}

}  // namespace bmi::graph
