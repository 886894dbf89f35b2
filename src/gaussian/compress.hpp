#pragma once

#include "gaussian/normal_site.hpp"

namespace bmi::gaussian {

/// A model with the same density, in which some normal likelihoods have fewer rows.
struct Compression {
  model::Model model;              ///< It lists no variables.
  std::vector<std::string> names;  ///< Of those likelihoods.
  std::size_t rows_before = 0;
  std::size_t rows_after = 0;
};

/// Replaces by its sufficient statistics each normal or lognormal likelihood whose mean is a known
/// combination of a few unknown terms, and whose rows share a few unknown scales. Empty if there is none.
std::optional<Compression> compress(const model::Model& model);

}  // namespace bmi::gaussian
