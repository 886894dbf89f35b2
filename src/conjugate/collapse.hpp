#pragma once

#include <optional>

#include "conjugate/layer.hpp"
#include "model/model.hpp"

namespace bmi::conjugate {

/// A model with some beta, gamma and Dirichlet parameters integrated out.
struct Collapse {
  /// The density of the other parameters. It lists no variables, since those may need what was removed.
  model::Model model;

  std::vector<Layer> layers;       ///< Given the parameters that are left, under which they are independent.
  std::vector<std::string> names;  ///< Of the parameters that were removed.
};

/// Integrates out each such parameter that only the likelihood uses, if it is conjugate, is cheaper to
/// integrate than to sample, and leaves some continuous parameter. `quadrature_limit` is as in
/// `gain_from_removing`.
std::optional<Collapse> collapse(const model::Model& model, std::size_t quadrature_limit = 0);

}  // namespace bmi::conjugate
