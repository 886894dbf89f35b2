#pragma once

#include <optional>

#include "model/model.hpp"
#include "target/tails/design.hpp"

namespace bmi::target {

/// The linear combinations of `unknowns` through which alone the density depends on them.
std::vector<graph::Expr> combinations_of(const model::Model& model, std::span<const graph::Expr> unknowns);

/// The coefficients of the elements of `unknowns` in those of `combinations`; none if they are too many. An
/// element that is infinite, such as the distance to a cutpoint beyond the last, does not move and has no
/// row. The model has a density at these `values`.
std::optional<Design> design_of(const model::Model& model, graph::Expr combinations,
                                std::span<const graph::Expr> unknowns, const Point& values);

}  // namespace bmi::target
