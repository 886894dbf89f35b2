#pragma once

#include <string>
#include <vector>

#include "dist/distribution.hpp"
#include "model/model.hpp"

namespace bmi::target {

/// Where the parameters live, once what cannot have any density is cut away.
struct Supports {
  std::vector<dist::Support> of_unknowns;  ///< In the order of `Model::unknowns`.
  std::vector<std::string> notes;          ///< One for each prior that reaches outside an argument's domain.
  const model::Site* overreaching = nullptr;  ///< The first such prior.
};

/// The priors' supports, narrowed by what the data allow and by the domains of the arguments that the
/// parameters serve as, wherever those are linear inequalities. Throws, at the prior, if nothing is left.
Supports narrowed_supports(const model::Model& model);

}  // namespace bmi::target
