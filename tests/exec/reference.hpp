#pragma once

#include <unordered_map>
#include <vector>

#include "base/rng.hpp"
#include "graph/ops.hpp"

namespace bmi::exec::testing {

using Array = std::vector<double>;
using Bindings = std::unordered_map<graph::Expr, Array>;

/// The value of `x` by the plainest reading of each op. `known` holds the inputs, and gains every node.
const Array& reference(graph::Expr x, Bindings& known);

Array random_array(Rng& rng, std::size_t size);
Positions random_positions(Rng& rng, std::size_t count, std::size_t limit);
graph::Expr data(graph::Graph& graph, Shape shape, Array values);

/// Checks that, with every instruction set, a machine that has run before agrees with the reference.
void check_program(const Bindings& inputs, const std::vector<graph::Expr>& outputs, double tolerance = 1e-11);

}  // namespace bmi::exec::testing
