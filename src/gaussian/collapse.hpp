#pragma once

#include "gaussian/block.hpp"

namespace bmi::gaussian {

/// The normal distribution of some parameters given the rest.
struct Conditional {
  std::vector<Expr> inputs;  ///< The parameters.

  /// A `graph::rotate` node, from whose value `exec::draw_gaussian` draws them, one after another.
  Expr rotated;
};

/// A model with a block of normal and flat parameters integrated out.
struct Collapse {
  /// The density of the other parameters. It lists no variables, since those may need what was removed.
  model::Model model;

  Conditional conditional;
  std::vector<std::string> names;  ///< Of the parameters that were removed.
};

/// Empty if the rotations would need more than `most_slots`.
std::optional<Collapse> integrate(const model::Model& model, const Block& block, std::size_t most_slots);

/// Integrates out a block, if there is one that is cheaper to integrate than to sample and that leaves some
/// continuous parameter. `quadrature_limit` is as in `gain_from_removing`. Throws if a block shows that the
/// posterior is improper.
std::optional<Collapse> collapse(const model::Model& model, std::size_t quadrature_limit = 0);

}  // namespace bmi::gaussian
