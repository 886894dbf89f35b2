#pragma once

#include "graph/elimination.hpp"

namespace bmi::discrete {

/// One use of a table. Its entries run over the states of the variables of `scope`, the last the fastest.
struct Factor {
  const Positions* scope = nullptr;
  std::int32_t table = 0;
};

/// For each combination of the states of the variables of `scope`, the last the fastest, the sum of each
/// one's state times its stride. `states` says how many each variable has.
Positions offsets_of_combinations(const Positions& states, const Positions& scope, const Positions& strides);

/// Chooses an order in which to sum out the variables, always the one whose bucket is the smallest, and lays
/// out the work. Null if it would take more than `max_operations`.
std::shared_ptr<const graph::Elimination> plan_elimination(Positions states, std::span<const Factor> factors,
                                                           Positions table_starts, double max_operations);

}  // namespace bmi::discrete
